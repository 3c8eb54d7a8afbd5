// A procedure that writes a string, and no newline.
        .equ    FP, 1
        .equ    SP, 2
        .equ    RET, 3
        .equ    text, 16

        .text
        .globl  puts
puts:   movq    %RET, 0(%SP)
        movq    %FP, 8(%SP)
        addq    0, %SP, %FP
        subq    0, %SP, %SP
        /* The argument's slot serves
           as the loop's variable. */
puts.next
        movq    text(%FP), %4
        movzbq  (%4), %4
        subq    0, %4, %0
        jz      puts.end
        movq    text(%FP), %4
        movzbq  (%4), %4
        putc    %4
        movq    text(%FP), %4
        addq    1, %4, %4
        movq    %4, text(%FP)
        jmp     puts.next
puts.end:
        addq    0, %FP, %SP
        movq    8(%SP), %FP
        movq    0(%SP), %RET
        jmp     %RET, %0
