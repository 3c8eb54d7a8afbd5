/* System calls on open files. */

#include <stdarg.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "call.h"

/* A 32-bit target passes an offset in two registers. ARM starts the pair at an even one. */
#define OFFSET(offset) __OFFSET_PASSING(offset)
#define WHOLE(offset) offset
#define LOW_FIRST(offset) offset, offset >> 32
#define PADDED(offset) 0, LOW_FIRST(offset)
#define HIGH_FIRST(offset) offset >> 32, offset

int open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return __open(path, flags, mode);
}

int creat(const char *path, mode_t mode) { return __open(path, O_WRONLY | O_CREAT | O_TRUNC, mode); }
int close(int file) { return CALL(close, file); }
ssize_t read(int file, void *to, size_t size) { return CALL(read, file, to, size); }
ssize_t write(int file, const void *from, size_t size) { return CALL(write, file, from, size); }
ssize_t pread(int file, void *to, size_t size, off_t at) { return CALL(pread64, file, to, size, OFFSET(at)); }
ssize_t pwrite(int file, const void *from, size_t size, off_t at) {
    return CALL(pwrite64, file, from, size, OFFSET(at));
}
off_t lseek(int file, off_t offset, int origin) { return __seek(file, offset, origin); }
int ftruncate(int file, off_t size) { return CALL(ftruncate, file, OFFSET(size)); }
int fsync(int file) { return CALL(fsync, file); }
int fdatasync(int file) { return CALL(fdatasync, file); }
int fchmod(int file, mode_t mode) { return CALL(fchmod, file, mode); }
int fchown(int file, uid_t user, gid_t group) { return CALL(fchown, file, user, group); }
int pipe(int ends[2]) { return CALL(pipe2, ends); }
int dup(int file) { return CALL(dup, file); }

int dup2(int file, int copy) {
    if (file == copy) return CALL(fcntl, file, F_GETFD) < 0 ? -1 : copy;
    return CALL(dup3, file, copy);
}

int isatty(int file) {
    struct winsize size;
    return CALL(ioctl, file, TIOCGWINSZ, &size) == 0;
}

int fcntl(int file, int request, ...) {
    va_list rest;
    va_start(rest, request);
    long argument = va_arg(rest, long);
    va_end(rest);
    return CALL(fcntl, file, request, argument);
}

int ioctl(int file, unsigned long request, ...) {
    va_list rest;
    va_start(rest, request);
    long argument = va_arg(rest, long);
    va_end(rest);
    return CALL(ioctl, file, request, argument);
}
