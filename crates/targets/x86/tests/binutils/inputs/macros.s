        .macro save first, second=%rbx, rest:vararg
        push \first
        push \second
        .ifnb \rest
        save \rest
        .endif
        .endm
        .macro countdown n
        .if \n == 0
        .exitm
        .elseif \n & 1
        .byte \n
        .else
        .short \n
        .endif
        countdown (\n - 1)
        .endm
        .macro spin name:req
\name\()_loop:
.Lspin\@: pause
        jne .Lspin\@
        .endm

        save %rax
        save %rax, %rcx, %rdx, %rsi
        save second=%r8, first=%r9
        save %r10 %r11
        countdown 4
        SPIN one; spin two
        .rept 3
        .irp register, eax, ecx
        inc %\register
        .endr
        .endr
        .irpc digit, 123
        .byte \digit
        .endr
        .ifdef one_loop
        .ifndef nothing
        .ifc a,a
        nop
        .endif
        .endif
        .else
        this is never read: ((
        .endif
        .include "included.s"
        .incbin "included.s", 1, 3
