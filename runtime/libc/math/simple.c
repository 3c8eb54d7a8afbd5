/* Functions that take an instruction or two. */

#include <complex.h>

#include "types.h"

#define SIMPLE(T, S, P) \
    T fabs##S(T x) { return __builtin_fabs##S(x); } \
    T copysign##S(T x, T y) { return __builtin_copysign##S(x, y); } \
    T nan##S(const char *tag) { return (void)tag, NAN; } \
    T fdim##S(T x, T y) { return islessequal(x, y) ? 0 : x - y; } \
    T fmax##S(T x, T y) { return isless(x, y) || x != x ? y : x; } \
    T fmin##S(T x, T y) { return isgreater(x, y) || x != x ? y : x; } \
    T creal##S(T complex z) { return __real__ z; } \
    T cimag##S(T complex z) { return __imag__ z; } \
    T complex conj##S(T complex z) { return ~z; } \
    T cabs##S(T complex z) { return hypot##S(__real__ z, __imag__ z); } \
    T carg##S(T complex z) { return atan2##S(__imag__ z, __real__ z); }

FOR_EACH_TYPE(SIMPLE)
