/* Making system calls. ISO C's functions use these and not POSIX's wrappers, whose names a program may take. */

#include <errno.h>
#include <fcntl.h>

#include "../../targets/call_numbers.h"

/* A failure gives the negated error number. */
long __system_call(long number, long, long, long, long, long, long);
/* Turns a failure into -1 and `errno`. */
long __checked(long result);

#define WITH_SIX(number, a, b, c, d, e, f, ...) \
    __system_call(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
#define RAW_CALL(name, ...) WITH_SIX(SYS_##name, __VA_ARGS__, 0, 0, 0, 0, 0, 0)
#define CALL(name, ...) __checked(WITH_SIX(SYS_##name, __VA_ARGS__, 0, 0, 0, 0, 0, 0))

static inline int has_failed(long result) { return (unsigned long)result > -4096ul; }

static inline int fail_with(int error) {
    errno = error;
    return -1;
}

struct kernel_time { long long seconds, nanoseconds; };

extern char **environ;
extern size_t __page_size;

int __open(const char *path, int flags, mode_t mode);
off_t __seek(int descriptor, off_t offset, int origin);
int __is_terminal(int descriptor);
/* Zeroed memory from the kernel, or null. */
void *__map_pages(size_t size);
pid_t __fork(void);
