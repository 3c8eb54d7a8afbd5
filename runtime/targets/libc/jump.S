/* setjmp saves the registers that a function must preserve, and longjmp returns from it once more. */

#include "../assembly.h"

FUNCTION(setjmp)
FUNCTION(_setjmp)
#if defined __x86_64__
    mov %rbx, (%rdi)
    mov %rbp, 8(%rdi)
    mov %r12, 16(%rdi)
    mov %r13, 24(%rdi)
    mov %r14, 32(%rdi)
    mov %r15, 40(%rdi)
    lea 8(%rsp), %rax
    mov %rax, 48(%rdi)
    mov (%rsp), %rax
    mov %rax, 56(%rdi)
    xor %eax, %eax
    ret
#elif defined __i386__
    mov 4(%esp), %edx
    mov %ebx, (%edx)
    mov %ebp, 4(%edx)
    mov %esi, 8(%edx)
    mov %edi, 12(%edx)
    lea 4(%esp), %eax
    mov %eax, 16(%edx)
    mov (%esp), %eax
    mov %eax, 20(%edx)
    xor %eax, %eax
    ret
#elif defined __arm__
    mov ip, sp
    stmia r0!, {r4-r12, lr}
    vstmia r0, {d8-d15}
    mov r0, #0
    bx lr
#elif defined __sparc__
    /* The window's place on the stack will not do, since alloca moves it. */
.irp n, 0, 1, 2, 3, 4, 5, 6, 7
    st %l\n, [%o0 + 4 * \n]
    st %i\n, [%o0 + 32 + 4 * \n]
.endr
    st %sp, [%o0 + 64]
    st %o7, [%o0 + 68]
    retl
    mov 0, %o0
#endif

FUNCTION(longjmp)
FUNCTION(_longjmp)
#if defined __x86_64__
    mov %esi, %eax
    cmp $1, %eax
    adc $0, %eax /* 0 becomes 1 */
    mov (%rdi), %rbx
    mov 8(%rdi), %rbp
    mov 16(%rdi), %r12
    mov 24(%rdi), %r13
    mov 32(%rdi), %r14
    mov 40(%rdi), %r15
    mov 48(%rdi), %rsp
    push 56(%rdi) /* a return, unlike a jump, tells the simulator that calls have ended */
    ret
#elif defined __i386__
    mov 4(%esp), %edx
    mov 8(%esp), %eax
    cmp $1, %eax
    adc $0, %eax /* 0 becomes 1 */
    mov (%edx), %ebx
    mov 4(%edx), %ebp
    mov 8(%edx), %esi
    mov 12(%edx), %edi
    mov 16(%edx), %esp
    push 20(%edx)
    ret
#elif defined __arm__
    ldmia r0!, {r4-r12, lr}
    vldmia r0, {d8-d15}
    mov sp, ip
    movs r0, r1
    moveq r0, #1
    bx lr
#elif defined __sparc__
    ta 3 /* writes the older windows to the stack, so that the next `restore` reads one from where %fp points */
.irp n, 0, 1, 2, 3, 4, 5, 6, 7
    ld [%o0 + 4 * \n], %l\n
    ld [%o0 + 32 + 4 * \n], %i\n
.endr
    ld [%o0 + 68], %o7
    ld [%o0 + 64], %sp
    cmp %o1, 1
    retl
    addx %o1, 0, %o0 /* 0 becomes 1 */
#endif
