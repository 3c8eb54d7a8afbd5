/* Ending the program. What is weak here is linked only if the program needs it for another reason. */

#include <stdlib.h>

#include "../system/call.h"

extern void (*__fini_array_start[])(void), (*__fini_array_end[])(void);

__attribute__((weak)) void __run_exit_handlers(void);
__attribute__((weak)) int __flush_streams(void);

void _Exit(int status) {
    for (;;) RAW_CALL(exit_group, status);
}

void exit(int status) {
    if (__run_exit_handlers) __run_exit_handlers();
    for (long i = __fini_array_end - __fini_array_start; i--;) __fini_array_start[i]();
    if (__flush_streams) __flush_streams();
    _Exit(status);
}
