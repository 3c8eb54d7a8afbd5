/* What the ARM run-time ABI asks for with results in several registers: division, above all. */

#include "../assembly.h"
#include "../call_numbers.h"

#ifdef __arm__

/* r0 / r1 gives the quotient in r0 and the remainder in r1, a bit at a time from the quotient's highest. */
FUNCTION(__aeabi_uidivmod)
FUNCTION(__aeabi_uidiv)
FUNCTION(__udivsi3)
.Lunsigned:
    cmp r1, #0
    beq .Lby_zero
    clz r2, r1
    clz r3, r0
    subs r2, r2, r3
    mov r3, #0
    blt 2f
1:  cmp r0, r1, lsl r2
    subcs r0, r0, r1, lsl r2
    adc r3, r3, r3
    subs r2, r2, #1
    bge 1b
2:  mov r1, r0
    mov r0, r3
    bx lr

FUNCTION(__aeabi_idivmod)
FUNCTION(__aeabi_idiv)
FUNCTION(__divsi3)
    push {r0, lr}
    eor ip, r0, r1
    cmp r0, #0
    rsblt r0, r0, #0
    cmp r1, #0
    rsblt r1, r1, #0
    bl .Lunsigned
    pop {r2, lr}
    cmp ip, #0
    rsblt r0, r0, #0
    cmp r2, #0
    rsblt r1, r1, #0
    bx lr

/* Sends SIGFPE, as a processor that divides would. */
.Lby_zero:
    push {r7, lr}
    mov r7, #(SYS_getpid)
    svc #0
    mov r1, #8
    mov r7, #(SYS_kill)
    svc #0
    pop {r7, pc}

FUNCTION(__aeabi_read_tp)
    mrc p15, 0, r0, c13, c0, 3
    bx lr

#endif
