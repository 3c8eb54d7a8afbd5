/* The system calls that the rest of the library builds on. */

#include <sys/ioctl.h>
#include <sys/mman.h>

#include "call.h"

char **environ;
size_t __page_size = __SUNOS_OR(8192, 4096);
int __error_number;

int *__errno_location(void) { return &__error_number; }

long __checked(long result) { return has_failed(result) ? fail_with(-result) : result; }

int __open(const char *path, int flags, mode_t mode) { return CALL(openat, AT_FDCWD, path, flags | O_LARGEFILE, mode); }

off_t __seek(int descriptor, off_t offset, int origin) {
#ifdef __LP64__
    return CALL(lseek, descriptor, offset, origin);
#else
    return CALL(lseek, descriptor, offset >> 32, offset, &offset, origin) ? -1 : offset;
#endif
}

int __is_terminal(int descriptor) {
    struct winsize size;
    return RAW_CALL(ioctl, descriptor, TIOCGWINSZ, &size) == 0;
}

void *__map_pages(size_t size) {
    long address = CALL(mmap, 0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    return address == -1 ? NULL : (void *)address;
}
