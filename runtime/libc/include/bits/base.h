/* What the library's headers share. */
#ifndef _BITS_BASE_H
#define _BITS_BASE_H

#define __VITRIC_LIBC__ 1

/* Whether ISO C's headers also declare POSIX's names. */
#if !defined __STRICT_ANSI__ || defined _POSIX_C_SOURCE || defined _POSIX_SOURCE || defined _XOPEN_SOURCE \
    || defined _GNU_SOURCE || defined _DEFAULT_SOURCE || defined _BSD_SOURCE
#define __POSIX_NAMES 1
#endif

#include "../../../targets/facts.h"

#define __NO_RETURN __attribute__((__noreturn__))
#define __PRINTS(format, first) __attribute__((__format__(__printf__, format, first)))
#define __SCANS(format, first) __attribute__((__format__(__scanf__, format, first)))

#define __need_size_t
#define __need_NULL
#include <stddef.h>

/* Times and file sizes have 64 bits on every target. */
typedef __INT64_TYPE__ __time_t, __off_t;

#endif
