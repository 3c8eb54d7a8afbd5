/* Mathematics (C17 7.12). */
#ifndef _MATH_H
#define _MATH_H

#include <bits/base.h>

typedef float float_t;
typedef double double_t;

#define HUGE_VAL (__builtin_huge_val())
#define HUGE_VALF (__builtin_huge_valf())
#define HUGE_VALL (__builtin_huge_vall())
#define INFINITY (__builtin_inff())
#define NAN (__builtin_nanf(""))
#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4
#define FP_ILOGB0 (-__INT_MAX__ - 1)
#define FP_ILOGBNAN (-__INT_MAX__ - 1)
#define MATH_ERRNO 1
#define MATH_ERREXCEPT 2
#define math_errhandling MATH_ERRNO

#define fpclassify(x) __builtin_fpclassify(FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL, FP_ZERO, x)
#define isfinite(x) __builtin_isfinite(x)
#define isinf(x) __builtin_isinf_sign(x)
#define isnan(x) __builtin_isnan(x)
#define isnormal(x) __builtin_isnormal(x)
#define signbit(x) __builtin_signbit(x)
#define isgreater(x, y) __builtin_isgreater(x, y)
#define isgreaterequal(x, y) __builtin_isgreaterequal(x, y)
#define isless(x, y) __builtin_isless(x, y)
#define islessequal(x, y) __builtin_islessequal(x, y)
#define islessgreater(x, y) __builtin_islessgreater(x, y)
#define isunordered(x, y) __builtin_isunordered(x, y)

#define __DECLARE_MATH(T, S) \
    T sin##S(T), cos##S(T), tan##S(T), asin##S(T), acos##S(T), atan##S(T), atan2##S(T, T); \
    T sinh##S(T), cosh##S(T), tanh##S(T), asinh##S(T), acosh##S(T), atanh##S(T); \
    T exp##S(T), exp2##S(T), expm1##S(T), log##S(T), log2##S(T), log10##S(T), log1p##S(T); \
    T pow##S(T, T), sqrt##S(T), cbrt##S(T), hypot##S(T, T), erf##S(T), erfc##S(T), lgamma##S(T), tgamma##S(T); \
    T frexp##S(T, int *), ldexp##S(T, int), scalbn##S(T, int), scalbln##S(T, long), logb##S(T), modf##S(T, T *); \
    T ceil##S(T), floor##S(T), trunc##S(T), round##S(T), rint##S(T), nearbyint##S(T); \
    T fmod##S(T, T), remainder##S(T, T), remquo##S(T, T, int *), fma##S(T, T, T); \
    T fabs##S(T), copysign##S(T, T), nan##S(const char *), fdim##S(T, T), fmax##S(T, T), fmin##S(T, T); \
    T nextafter##S(T, T), nexttoward##S(T, long double); \
    int ilogb##S(T); \
    long lrint##S(T), lround##S(T); \
    long long llrint##S(T), llround##S(T);

__DECLARE_MATH(float, f)
__DECLARE_MATH(double, )
__DECLARE_MATH(long double, l)

#ifdef __POSIX_NAMES
extern int signgam;

#define M_E 2.718281828459045
#define M_LOG2E 1.4426950408889634
#define M_LOG10E 0.4342944819032518
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 1.5707963267948966
#define M_PI_4 0.7853981633974483
#define M_1_PI 0.3183098861837907
#define M_2_PI 0.6366197723675814
#define M_2_SQRTPI 1.1283791670955126
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 0.7071067811865476
#endif

#endif
