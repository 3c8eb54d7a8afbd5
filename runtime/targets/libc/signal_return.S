/* Asks the kernel to resume what a signal interrupted. Handlers without SA_SIGINFO get an older kind of frame. */

#include "../assembly.h"
#include "../call_numbers.h"

FUNCTION(__return_from_signal)
#if defined __i386__
    pop %eax
    mov $119, %eax
    int $0x80
#elif defined __arm__
    mov r7, #119
    svc #0
#elif defined __sparc__
    mov 216, %g1
    ta 0x10
#endif

FUNCTION(__return_from_signal_with_info)
#if defined __x86_64__
    mov $(SYS_rt_sigreturn), %eax
    syscall
#elif defined __i386__
    mov $(SYS_rt_sigreturn), %eax
    int $0x80
#elif defined __arm__
    mov r7, #(SYS_rt_sigreturn)
    svc #0
#elif defined __sparc__
    mov SYS_rt_sigreturn, %g1
    ta 0x10
#endif
