/* The stack protector's secret, which is set only in a program that can fail its check. */

#include <stdio.h>
#include <stdlib.h>

#include "../../targets/facts.h"
#include "../system/call.h"

unsigned long __stack_chk_guard;

__attribute__((constructor(1))) static void choose_guard(void) {
#ifdef SYS_getrandom
    RAW_CALL(getrandom, &__stack_chk_guard, sizeof __stack_chk_guard);
#endif
    /* A zero byte stops a string function from copying past it. */
    *(char *)&__stack_chk_guard = 0;
    __stack_chk_guard |= 0xff00;
#ifdef __SET_GUARD_IN_THREAD
    __SET_GUARD_IN_THREAD(__stack_chk_guard);
#endif
}

void __stack_chk_fail(void) {
    fputs("stack smashing detected\n", stderr);
    abort();
}
