/* Jumps out of functions (C17 7.13). */
#ifndef _SETJMP_H
#define _SETJMP_H

#include <bits/base.h>

typedef struct {
    long long __registers[14];
    unsigned long __mask[2];
    int __has_mask;
} jmp_buf[1];

int setjmp(jmp_buf) __attribute__((__returns_twice__));
void longjmp(jmp_buf, int) __NO_RETURN;
#define setjmp setjmp

#ifdef __POSIX_NAMES
typedef jmp_buf sigjmp_buf;

int _setjmp(jmp_buf) __attribute__((__returns_twice__));
void _longjmp(jmp_buf, int) __NO_RETURN, siglongjmp(sigjmp_buf, int) __NO_RETURN;
void *__save_signal_mask(sigjmp_buf, int);
#define sigsetjmp(place, saves_mask) setjmp(__save_signal_mask(place, saves_mask))
#endif

#endif
