# Symbols, expressions, data and sections.
        .file "directives.s"
        .set size, 4 * (2 + 1)
count = size << 1 | 1
        .equ late_user, late + 1
        .data
        .globl table, alias
        .type table, @object
table:  .byte 1, -1, 'a', '\n', 0x7f, 017, 0b101, count, 1 + 2 & 4, 7 / 2, 7 % 4, ~0, !5, 3 < 4, 3 == 4, 1 && 2
        .short 0x1234, late_user ; .word -2   /* two statements */
        .long table_end - table, (table_end - table) / 2, external + 8, external - ., code - .
        .quad table + 3, -1, .Llocal
        .octa 0x0123456789abcdef0011223344556677
        .float 1.5, -2e3
        .double 0.1
        .ascii "a;b#c\"\\\t\101\x42", "d"
        .asciz "zero"
.Llocal:
        .uleb128 300, code_end - code
        .sleb128 -300, code - code_end
        .balign 8, 0xaa
        .zero 3
        .skip 2, 7
        .fill 3, 2, 0x0102
        .skip (code_end - code) & 7, 9
        .p2align 5,,4
        .org table + 512, 0xee
table_end:
        .size table, . - table
        .set alias, table + 4
        .set late, 41
        .set step, 1
        .byte step
        .set step, step + 1
        .byte step
        .comm shared, 24, 8
        .local private
        .comm private, 10000, 16
        .weak optional
        .hidden table

        .section .rodata.str1.1, "aMS", @progbits, 1
.LC0:   .string "text"
        .section .tbss, "awT", @nobits
each:   .zero 8
        .section .text.once, "axG", @progbits, once, comdat
        .weak once
once:   ret

        .text
code:   lea .LC0(%rip), %rdi
        mov %fs:each@tpoff, %eax
        mov optional@GOTPCREL(%rip), %rax
        .pushsection .rodata
        .long 1f - .
        .popsection
1:      jmp 2f
        .subsection 1
        .skip 200, 0xcc
2:      jmp 1b
        .previous
        cmpl $late, table(%rip)
code_end:
