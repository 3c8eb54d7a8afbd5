/* Mapping memory. */

#include <stdarg.h>
#include <sys/mman.h>
#include <unistd.h>

#include "call.h"

enum { OFFSET_UNIT = sizeof(long) == 4 ? 4096 : 1, MREMAP_FIXED = 2, TICKS_PER_SECOND = 100 };

void *mmap(void *address, size_t size, int protection, int flags, int file, off_t offset) {
    if (offset % OFFSET_UNIT) return errno = EINVAL, MAP_FAILED;
    return (void *)CALL(mmap, address, size, protection, flags, file, offset / OFFSET_UNIT);
}

void *mremap(void *address, size_t old_size, size_t size, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    void *place = flags & MREMAP_FIXED ? va_arg(rest, void *) : NULL;
    va_end(rest);
    return (void *)CALL(mremap, address, old_size, size, flags, place);
}

int munmap(void *address, size_t size) { return CALL(munmap, address, size); }
int mprotect(void *address, size_t size, int protection) { return CALL(mprotect, address, size, protection); }
int getpagesize(void) { return __page_size; }

long sysconf(int name) {
    return name == _SC_PAGESIZE ? (long)__page_size : name == _SC_CLK_TCK ? TICKS_PER_SECOND : fail_with(EINVAL);
}
