/* ARM's division of r1:r0 by r3:r2, which gives the quotient in r1:r0 and the remainder in r3:r2. */

#include "../assembly.h"

#ifdef __arm__

.macro with_remainder routine
    push {r4, lr}
    sub sp, sp, #16
    add r4, sp, #8
    str r4, [sp]
    bl \routine
    ldm r4, {r2, r3}
    add sp, sp, #16
    pop {r4, pc}
.endm

FUNCTION(__aeabi_uldivmod)
    with_remainder __udivmoddi4

FUNCTION(__aeabi_ldivmod)
    with_remainder __divmoddi4

#endif
