# Sums a table backwards, prints "A" and exits with 43.
        .equ    p, 4
        ldzwq   tab, %p
        ldzwq   0, %5
        ldzwq   3, %6
again   movswq  (%p, %6, 2), %7
        addq    %7, %5, %5
        subq    1, %6, %6
        jge     again
        movzbq  1(%p), %8
        putc    %8
        putc    '\n'
        halt    %5
        .data
        .align  2
tab:    .word   0x0141
        .word   -300
        .word   010
        .word   2*(3+4)
