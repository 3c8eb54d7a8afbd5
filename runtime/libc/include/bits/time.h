/* The types of time, which several headers define. */
#ifndef _BITS_TIME_H
#define _BITS_TIME_H

#include <bits/base.h>

typedef __time_t time_t;
typedef long clock_t;

struct timespec {
    time_t tv_sec;
    long tv_nsec;
};

#endif
