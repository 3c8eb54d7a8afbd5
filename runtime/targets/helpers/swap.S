/* Compare and swap, for the sizes that compiled code leaves to a routine. SPARC V8 has no such instruction, and so
   has its routines in atomic.c. */

#include "../assembly.h"

#if defined __i386__

FUNCTION(__sync_val_compare_and_swap_8)
    push %ebx
    push %esi
    mov 12(%esp), %esi
    mov 16(%esp), %eax
    mov 20(%esp), %edx
    mov 24(%esp), %ebx
    mov 28(%esp), %ecx
    lock cmpxchg8b (%esi)
    pop %esi
    pop %ebx
    ret

#elif defined __arm__

.macro compare_and_swap load, store, extend
    \extend r1, r1
    dmb ish
1:  \load r3, [r0]
    cmp r3, r1
    bne 2f
    \store ip, r2, [r0]
    cmp ip, #0
    bne 1b
2:  dmb ish
    mov r0, r3
    bx lr
.endm

FUNCTION(__sync_val_compare_and_swap_1)
    compare_and_swap ldrexb, strexb, uxtb

FUNCTION(__sync_val_compare_and_swap_2)
    compare_and_swap ldrexh, strexh, uxth

FUNCTION(__sync_val_compare_and_swap_4)
    compare_and_swap ldrex, strex, mov

FUNCTION(__sync_val_compare_and_swap_8)
    push {r4, r5, r6, lr}
    ldr r4, [sp, #16]
    ldr r5, [sp, #20]
    mov r6, r0
    dmb ish
1:  ldrexd r0, r1, [r6]
    cmp r0, r2
    cmpeq r1, r3
    bne 2f
    strexd ip, r4, r5, [r6]
    cmp ip, #0
    bne 1b
2:  dmb ish
    pop {r4, r5, r6, pc}

#endif
