/* No register survives a call, so setjmp keeps only the frame pointer, the stack pointer and the return address. */
__asm__(".globl setjmp, _setjmp, longjmp, _longjmp\n"
        "setjmp: _setjmp: movq 24(%2), %4\n"
        "movq %1, 0(%4)\n"
        "movq %2, 8(%4)\n"
        "movq %3, 16(%4)\n"
        "movl %0, 16(%2)\n"
        "jmp %3, %0\n"

        "longjmp: _longjmp: movq 16(%2), %4\n"
        "movzlq 24(%2), %5\n"
        "subq 0, %5, %0\n"
        "jnz 8\n" /* 0 becomes 1 */
        "ldzwq 1, %5\n"
        "movq 0(%4), %1\n"
        "movq 8(%4), %2\n"
        "movq 16(%4), %3\n"
        "movl %5, 16(%2)\n"
        "jmp %3, %0");
