/* A file's status and times. `statx` has the same layout on every target, which `stat` does not. */

#include <stdint.h>
#include <sys/time.h>
#include <utime.h>

#include "call.h"

enum { AT_EMPTY_PATH = 0x1000, STATX_BASIC_STATS = 0x7ff };

struct stamp { int64_t seconds; uint32_t nanoseconds, unused; };
struct device { uint32_t major, minor; };

struct statx {
    uint32_t mask, block_size;
    uint64_t attributes;
    uint32_t links, user, group;
    uint16_t mode, unused;
    uint64_t inode, size, blocks, attributes_mask;
    struct stamp accessed, born, changed, modified;
    struct device represented, holder;
    uint64_t spare[14];
};

static dev_t device_number(struct device device) {
    dev_t major = device.major, minor = device.minor;
    return (major & ~0xfff) << 32 | (major & 0xfff) << 8 | (minor & ~0xff) << 12 | (minor & 0xff);
}

static int status(int folder, const char *path, int flags, struct stat *result) {
    struct statx known;
    if (CALL(statx, folder, path, flags, STATX_BASIC_STATS, &known)) return -1;
    *result = (struct stat){
        .st_dev = device_number(known.holder), .st_rdev = device_number(known.represented), .st_ino = known.inode,
        .st_mode = known.mode, .st_nlink = known.links, .st_uid = known.user, .st_gid = known.group,
        .st_size = known.size, .st_blocks = known.blocks, .st_blksize = known.block_size,
        .st_atim = {known.accessed.seconds, known.accessed.nanoseconds},
        .st_mtim = {known.modified.seconds, known.modified.nanoseconds},
        .st_ctim = {known.changed.seconds, known.changed.nanoseconds},
    };
    return 0;
}

int stat(const char *path, struct stat *result) { return status(AT_FDCWD, path, 0, result); }
int lstat(const char *path, struct stat *result) { return status(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, result); }
int fstat(int file, struct stat *result) {
    return file < 0 ? fail_with(EBADF) : status(file, "", AT_EMPTY_PATH, result);
}

int utimensat(int folder, const char *path, const struct timespec times[2], int flags) {
    struct kernel_time both[2];
    for (int i = 0; times && i < 2; i++) both[i] = (struct kernel_time){times[i].tv_sec, times[i].tv_nsec};
    return CALL(utimensat, folder, path, times ? both : NULL, flags);
}

int utimes(const char *path, const struct timeval times[2]) {
    struct timespec both[2];
    for (int i = 0; times && i < 2; i++) both[i] = (struct timespec){times[i].tv_sec, times[i].tv_usec * 1000};
    return utimensat(AT_FDCWD, path, times ? both : NULL, 0);
}

int utime(const char *path, const struct utimbuf *times) {
    return utimes(path, times ? (struct timeval[]){{times->actime, 0}, {times->modtime, 0}} : NULL);
}
