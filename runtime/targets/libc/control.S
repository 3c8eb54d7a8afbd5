/* Reads and writes the floating-point environment as one word, laid out as <fenv.h> says. */

#include "../assembly.h"

#if defined __x86_64__ || defined __i386__
#ifdef __x86_64__
#define SP %rsp
#else
#define SP %esp
#endif

/* SSE has the flags in the same bits as x87, and the rounding mode three bits higher. */
FUNCTION(__get_environment)
    sub $8, SP
    stmxcsr (SP)
    fnstsw %ax
    mov (SP), %edx
    or %edx, %eax
    and $0x3f, %eax
    shr $3, %edx
    and $0xc00, %edx
    or %edx, %eax
    add $8, SP
    ret

FUNCTION(__set_environment)
#ifdef __x86_64__
    mov %edi, %eax
#else
    mov 4(SP), %eax
#endif
    sub $8, SP
    mov %eax, %edx
    and $0xc00, %edx
    and $0x3f, %eax
    shl $3, %edx
    or %edx, %eax
    or $0x1f80, %eax /* no traps */
    mov %eax, (SP)
    ldmxcsr (SP)
    shr $3, %edx
    or $0x37f, %edx /* no traps, full precision */
    mov %edx, (SP)
    fnclex
    fldcw (SP)
    add $8, SP
    ret

#elif defined __arm__

FUNCTION(__get_environment)
    vmrs r0, fpscr
    bx lr

FUNCTION(__set_environment)
    vmsr fpscr, r0
    bx lr

#elif defined __sparc__

/* The caller's frame has room for the argument. */
FUNCTION(__get_environment)
    st %fsr, [%sp + 68]
    retl
    ld [%sp + 68], %o0

FUNCTION(__set_environment)
    st %o0, [%sp + 68]
    ld [%sp + 68], %fsr
    nop
    retl
    nop

#endif
