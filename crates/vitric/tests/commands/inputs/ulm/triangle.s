# tri(n) = n + tri(n - 1)
        .globl  tri
tri:    movq    %3, 0(%2)
        movq    %1, 8(%2)
        addq    0, %2, %1
        movq    24(%1), %4
        subq    0, %4, %0
        jz      .Ldone
        subq    32, %2, %2
        subq    1, %4, %4
        movq    %4, 24(%2)
        ldzwq   tri, %4
        jmp     %4, %3
        movq    16(%2), %4
        addq    32, %2, %2
        movq    24(%1), %5
        addq    %5, %4, %4
.Ldone: movq    %4, 16(%1)
        addq    0, %1, %2
        movq    8(%2), %1
        movq    0(%2), %3
        jmp     %3, %0
