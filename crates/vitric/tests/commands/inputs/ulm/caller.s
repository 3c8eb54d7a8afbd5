# With triangle.s: exits with the sum of 1 to 10.
        .globl  _start
_start: ldzwq   0, %2
        subq    32, %2, %2
        ldzwq   arg, %4
        movq    (%4), %4
        movq    %4, 24(%2)
        ldzwq   tri, %4
        jmp     %4, %3
        movq    16(%2), %4
        ldzwq   out, %5
        movq    %4, (%5)
        movzbq  7(%5), %4
        halt    %4
        .data
        .byte   1
        .align  8
arg:    .quad   10
        .bss
        .align  8
out:    .space  8
