/* The processor's square roots. */

#include "../assembly.h"

FUNCTION(__rootf)
#if defined __x86_64__
    sqrtss %xmm0, %xmm0
    ret
#elif defined __i386__
    sqrtss 4(%esp), %xmm0
    movss %xmm0, 4(%esp)
    flds 4(%esp)
    ret
#elif defined __arm__
    vsqrt.f32 s0, s0
    bx lr
#elif defined __sparc__
    st %o0, [%sp + 68]
    ld [%sp + 68], %f0
    retl
    fsqrts %f0, %f0
#endif

FUNCTION(__root)
#if defined __x86_64__
    sqrtsd %xmm0, %xmm0
    ret
#elif defined __i386__
    sqrtsd 4(%esp), %xmm0
    movsd %xmm0, 4(%esp)
    fldl 4(%esp)
    ret
#elif defined __arm__
    vsqrt.f64 d0, d0
    bx lr
#elif defined __sparc__
    std %o0, [%sp + 72]
    ldd [%sp + 72], %f0
    retl
    fsqrtd %f0, %f0
#endif

#if defined __x86_64__
FUNCTION(__rootl)
    fldt 8(%rsp)
    fsqrt
    ret
#elif defined __i386__
FUNCTION(__rootl)
    fldt 4(%esp)
    fsqrt
    ret
#endif
