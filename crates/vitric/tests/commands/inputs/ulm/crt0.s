# Calls main as a function without arguments, and halts with its result.
        .equ    SP, 2
        .equ    RET, 3
        .globl  _start
_start  ldzwq   0, %SP
        subq    24, %SP, %SP
        ldzwq   main, %4
        jmp     %4, %RET
        movzlq  result(%SP), %4
        addq    24, %SP, %SP
        halt    %4
        .equ    result, 16
