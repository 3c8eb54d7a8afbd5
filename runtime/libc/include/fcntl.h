/* Opening and controlling files. */
#ifndef _FCNTL_H
#define _FCNTL_H

#include <sys/stat.h>

#define O_RDONLY 0
#define O_WRONLY 1
#define O_RDWR 2
#define O_ACCMODE 3
#define O_CREAT __SUNOS_OR(0x200, 0x40)
#define O_EXCL __SUNOS_OR(0x800, 0x80)
#define O_NOCTTY __SUNOS_OR(0x8000, 0x100)
#define O_TRUNC __SUNOS_OR(0x400, 0x200)
#define O_APPEND __SUNOS_OR(8, 0x400)
#define O_NONBLOCK __SUNOS_OR(0x4000, 0x800)
#define O_SYNC __SUNOS_OR(0x802000, 0x101000)
#define O_CLOEXEC __SUNOS_OR(0x400000, 0x80000)
#define O_DIRECTORY __O_DIRECTORY
#define O_NOFOLLOW (2 * __O_DIRECTORY)
#define O_LARGEFILE __O_LARGEFILE

#define F_DUPFD 0
#define F_GETFD 1
#define F_SETFD 2
#define F_GETFL 3
#define F_SETFL 4
#define FD_CLOEXEC 1
#ifdef __LP64__
#define F_GETLK 5
#define F_SETLK 6
#define F_SETLKW 7
#else
#define F_GETLK 12
#define F_SETLK 13
#define F_SETLKW 14
#endif
#define F_RDLCK __SUNOS_OR(1, 0)
#define F_WRLCK __SUNOS_OR(2, 1)
#define F_UNLCK __SUNOS_OR(3, 2)
#define AT_FDCWD (-100)
#define AT_SYMLINK_NOFOLLOW 0x100
#define AT_REMOVEDIR 0x200

struct flock {
    short l_type, l_whence;
    off_t l_start, l_len;
    pid_t l_pid;
};

int open(const char *, int, ...), creat(const char *, mode_t), fcntl(int, int, ...);

#endif
