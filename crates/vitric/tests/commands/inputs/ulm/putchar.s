# A procedure that writes one character, which lies in the first byte of its slot.
        .globl  putchar
putchar movq    %3, (%2)
        movq    %1, 8(%2)
        addq    0, %2, %1
        subq    0, %2, %2
        movzbq  16(%1), %4
        putc    %4
        addq    0, %1, %2
        movq    8(%2), %1
        movq    (%2), %3
        jmp     %3, %0
