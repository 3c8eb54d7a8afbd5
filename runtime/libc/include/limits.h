/* The limits of POSIX. The compiler's header of this name has those of C. */
#ifndef _LIMITS_H
#define _LIMITS_H

#include <bits/base.h>

#ifdef __POSIX_NAMES
#define PATH_MAX 4096
#define NAME_MAX 255
#define PIPE_BUF 4096
#define SSIZE_MAX __PTRDIFF_MAX__
#endif

#endif
