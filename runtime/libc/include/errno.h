/* Errors (C17 7.5), with the kernel's numbers. */
#ifndef _ERRNO_H
#define _ERRNO_H

#include <bits/base.h>

int *__errno_location(void) __attribute__((__const__));
#define errno (*__errno_location())

#define EPERM 1
#define ENOENT 2
#define ESRCH 3
#define EINTR 4
#define EIO 5
#define ENXIO 6
#define E2BIG 7
#define ENOEXEC 8
#define EBADF 9
#define ECHILD 10
#define EAGAIN 11
#define ENOMEM 12
#define EACCES 13
#define EFAULT 14
#define ENOTBLK 15
#define EBUSY 16
#define EEXIST 17
#define EXDEV 18
#define ENODEV 19
#define ENOTDIR 20
#define EISDIR 21
#define EINVAL 22
#define ENFILE 23
#define EMFILE 24
#define ENOTTY 25
#define ETXTBSY 26
#define EFBIG 27
#define ENOSPC 28
#define ESPIPE 29
#define EROFS 30
#define EMLINK 31
#define EPIPE 32
#define EDOM 33
#define ERANGE 34
#define EDEADLK __SUNOS_OR(78, 35)
#define ENAMETOOLONG __SUNOS_OR(63, 36)
#define ENOLCK __SUNOS_OR(79, 37)
#define ENOSYS __SUNOS_OR(90, 38)
#define ENOTEMPTY __SUNOS_OR(66, 39)
#define ELOOP __SUNOS_OR(62, 40)
#define ENOMSG __SUNOS_OR(75, 42)
#define EIDRM __SUNOS_OR(77, 43)
#define ENODATA __SUNOS_OR(111, 61)
#define ETIME __SUNOS_OR(73, 62)
#define ENOLINK __SUNOS_OR(82, 67)
#define EPROTO __SUNOS_OR(86, 71)
#define EBADMSG __SUNOS_OR(76, 74)
#define EOVERFLOW __SUNOS_OR(92, 75)
#define EILSEQ __SUNOS_OR(122, 84)
#define ENOTSOCK __SUNOS_OR(38, 88)
#define EMSGSIZE __SUNOS_OR(40, 90)
#define EOPNOTSUPP __SUNOS_OR(45, 95)
#define EADDRINUSE __SUNOS_OR(48, 98)
#define ECONNRESET __SUNOS_OR(54, 104)
#define ENOBUFS __SUNOS_OR(55, 105)
#define ENOTCONN __SUNOS_OR(57, 107)
#define ETIMEDOUT __SUNOS_OR(60, 110)
#define ECONNREFUSED __SUNOS_OR(61, 111)
#define EALREADY __SUNOS_OR(37, 114)
#define EINPROGRESS __SUNOS_OR(36, 115)
#define ESTALE __SUNOS_OR(70, 116)
#define EDQUOT __SUNOS_OR(69, 122)
#define ECANCELED __SUNOS_OR(127, 125)
#define EWOULDBLOCK EAGAIN
#define ENOTSUP EOPNOTSUPP

#endif
