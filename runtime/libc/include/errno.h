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
#define EDEADLK __SPARC_OR(78, 35)
#define ENAMETOOLONG __SPARC_OR(63, 36)
#define ENOLCK __SPARC_OR(79, 37)
#define ENOSYS __SPARC_OR(90, 38)
#define ENOTEMPTY __SPARC_OR(66, 39)
#define ELOOP __SPARC_OR(62, 40)
#define ENOMSG __SPARC_OR(75, 42)
#define EIDRM __SPARC_OR(77, 43)
#define ENODATA __SPARC_OR(111, 61)
#define ETIME __SPARC_OR(73, 62)
#define ENOLINK __SPARC_OR(82, 67)
#define EPROTO __SPARC_OR(86, 71)
#define EBADMSG __SPARC_OR(76, 74)
#define EOVERFLOW __SPARC_OR(92, 75)
#define EILSEQ __SPARC_OR(122, 84)
#define ENOTSOCK __SPARC_OR(38, 88)
#define EMSGSIZE __SPARC_OR(40, 90)
#define EOPNOTSUPP __SPARC_OR(45, 95)
#define EADDRINUSE __SPARC_OR(48, 98)
#define ECONNRESET __SPARC_OR(54, 104)
#define ENOBUFS __SPARC_OR(55, 105)
#define ENOTCONN __SPARC_OR(57, 107)
#define ETIMEDOUT __SPARC_OR(60, 110)
#define ECONNREFUSED __SPARC_OR(61, 111)
#define EALREADY __SPARC_OR(37, 114)
#define EINPROGRESS __SPARC_OR(36, 115)
#define ESTALE __SPARC_OR(70, 116)
#define EDQUOT __SPARC_OR(69, 122)
#define ECANCELED __SPARC_OR(127, 125)
#define EWOULDBLOCK EAGAIN
#define ENOTSUP EOPNOTSUPP

#endif
