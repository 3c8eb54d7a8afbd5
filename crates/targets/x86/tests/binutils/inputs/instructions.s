# Spellings that we never print, and branches at the edges of their reach.
start:  .cfi_startproc
        pushq %rbp
        .cfi_adjust_cfa_offset 8
        .cfi_rel_offset %rbp, 0
        .cfi_remember_state
        .cfi_escape 0x2e, 0x10
        jz edge
        .skip 127, 0x90
edge:   jnae beyond
        .skip 128, 0x90
beyond: jmp .+2
        .cfi_restore_state
        jmp elsewhere
        jg elsewhere@PLT
3:      loop 3b
        jrcxz 3b
        callq *8(%rax,%rbx,8)
        call start
        notrack jmp *%rax
        .p2align 4
        MOVL $0xffffffff, %EAX
        mov $0xffffffff, %rax
        movq $start, %rax
        movabsq $start + 1, %rax
        andw $0xfff0, %ax
        andb $0xf0, %cl
        sal %eax
        imul $3, %ecx
        movzx %al, %ecx
        movsx %ax, %rcx
        movslq (,%rax,4), %rdx
        movd %rax, %xmm1
        cmpnlesd %xmm1, %xmm0
        pmovmskb %xmm0, %rax
        cmovnzl %eax, %ecx
        setnb (1 + 2)(%rax)
        lock; xaddl %eax, (%rdi)
        lock cmpxchgw %cx, (%rdi)
        rep stosq
        repne scasb
        rep; nop
        rep bsf %eax, %eax
        fildll (%rax)
        fsubp
        fdivr %st, %st(2)
        int $3
        inb (%dx), %al
        enter $16, $0
        leaveq
        retq
        .cfi_endproc

        .intel_syntax noprefix
        mov eax, dword ptr [rbx + 4 * rcx - 8]
        mov rax, QWORD PTR -8[rbp]
        mov eax, [rax + rsp]
        mov eax, [rbx][rsi]
        mov eax, 0x10 + 1
        mov eax, elsewhere
        mov edi, OFFSET FLAT:start + 1
        lea rdi, [rip + start]
        movsx rax, DWORD PTR [rax]
        movzx eax, WORD PTR start[rip]
        call [QWORD PTR elsewhere@GOTPCREL[rip]]
        jmp short 3f
3:      push 5
        rep movsd
        cdqe
        fsubp
        .att_syntax
