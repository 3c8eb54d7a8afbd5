/* The types of POSIX. */
#ifndef _SYS_TYPES_H
#define _SYS_TYPES_H

#include <bits/base.h>
#include <bits/time.h>

typedef __PTRDIFF_TYPE__ ssize_t;
typedef __off_t off_t, blkcnt_t;
typedef __UINT64_TYPE__ dev_t, ino_t;
typedef unsigned mode_t, nlink_t, uid_t, gid_t, id_t, useconds_t;
typedef int pid_t, clockid_t;
typedef long blksize_t, suseconds_t;

#endif
