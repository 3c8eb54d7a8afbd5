/* long __system_call(number, a, b, c, d, e, f), and the one call that C cannot describe. */

#include "../assembly.h"

#if defined __x86_64__

FUNCTION(__system_call)
    mov %rdi, %rax
    mov %rsi, %rdi
    mov %rdx, %rsi
    mov %rcx, %rdx
    mov %r8, %r10
    mov %r9, %r8
    mov 8(%rsp), %r9
    syscall
    ret

FUNCTION(__set_thread_pointer)
    mov %rdi, %rsi
    mov $0x1002, %edi /* ARCH_SET_FS */
    mov $158, %eax /* arch_prctl */
    syscall
    ret

#elif defined __i386__

FUNCTION(__system_call)
    push %ebx
    push %esi
    push %edi
    push %ebp
    mov 20(%esp), %eax
    mov 24(%esp), %ebx
    mov 28(%esp), %ecx
    mov 32(%esp), %edx
    mov 36(%esp), %esi
    mov 40(%esp), %edi
    mov 44(%esp), %ebp
    int $0x80
    pop %ebp
    pop %edi
    pop %esi
    pop %ebx
    ret

FUNCTION(__set_thread_pointer)
    mov 4(%esp), %eax
    push %ebx
    push $0x51 /* a usable 32-bit segment, measured in pages */
    push $0xfffff
    push %eax
    push $-1 /* any free descriptor */
    mov %esp, %ebx
    mov $243, %eax /* set_thread_area */
    int $0x80
    pop %eax
    lea 3(,%eax,8), %eax
    mov %eax, %gs
    add $12, %esp
    pop %ebx
    ret

#elif defined __arm__

FUNCTION(__system_call)
    mov ip, sp
    push {r4, r5, r7, lr}
    mov r7, r0
    mov r0, r1
    mov r1, r2
    mov r2, r3
    ldm ip, {r3, r4, r5}
    svc #0
    pop {r4, r5, r7, pc}

FUNCTION(__set_thread_pointer)
    push {r7, lr}
    mov r7, #0xf0000
    orr r7, r7, #5 /* set_tls */
    svc #0
    pop {r7, pc}

#elif defined __sparc__

FUNCTION(__system_call)
    mov %o0, %g1
    mov %o1, %o0
    mov %o2, %o1
    mov %o3, %o2
    mov %o4, %o3
    mov %o5, %o4
    ld [%sp + 92], %o5
    ta 0x10
    bcs,a 1f /* the carry flag marks an error number */
    sub %g0, %o0, %o0
1:  retl
    nop

FUNCTION(__set_thread_pointer)
    retl
    mov %o0, %g7

#endif
