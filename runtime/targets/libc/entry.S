/* Where the kernel starts a program. The stack holds the argument count, and the lists that follow it. */

#include "../assembly.h"

FUNCTION(_start)
#if defined __x86_64__
    xor %ebp, %ebp
    mov %rsp, %rdi
    and $-16, %rsp
    call __start_program
#elif defined __i386__
    xor %ebp, %ebp
    mov %esp, %eax
    and $-16, %esp
    sub $12, %esp
    push %eax
    call __start_program
#elif defined __arm__
    mov fp, #0
    mov r0, sp
    bic r1, r0, #7
    mov sp, r1
    bl __start_program
#elif defined __sparc__
    mov %g0, %fp
    add %sp, 64, %o0 /* past the room for a register window */
    call __start_program
    sub %sp, 32, %sp /* the rest of the least frame */
#endif
