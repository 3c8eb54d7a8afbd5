/* Rounding to whole numbers. From 1/EPSILON up every number is whole, so adding that drops a fraction. */

#include <fenv.h>

#include "types.h"

#define ROUNDING(T, S, P) \
    static inline T whole_near##S(T x) { \
        T large = __builtin_copysign##S(1 / P##_EPSILON, x); \
        return __builtin_isless(__builtin_fabs##S(x), 1 / P##_EPSILON) ? x + large - large : x; \
    } \
    static inline T down##S(T x) { \
        T near = whole_near##S(x); \
        return __builtin_copysign##S(__builtin_isgreater(near, x) ? near - 1 : near, x); \
    } \
    T rint##S(T x) { return __builtin_copysign##S(whole_near##S(x), x); } \
    T floor##S(T x) { return down##S(x); } \
    T ceil##S(T x) { return -down##S(-x); } \
    T trunc##S(T x) { return __builtin_copysign##S(down##S(__builtin_fabs##S(x)), x); } \
    T round##S(T x) { \
        T size = __builtin_fabs##S(x), whole = down##S(size); \
        return __builtin_copysign##S(size != whole && size - whole >= 0.5f ? whole + 1 : whole, x); \
    } \
    T nearbyint##S(T x) { \
        int was_exact = !fetestexcept(FE_INEXACT); \
        volatile T whole = rint##S(x); \
        if (was_exact) feclearexcept(FE_INEXACT); \
        return whole; \
    } \
    T modf##S(T x, T *whole) { return *whole = trunc##S(x), __builtin_copysign##S(isinf(x) ? 0 : x - *whole, x); } \
    long lrint##S(T x) { return rint##S(x); } \
    long lround##S(T x) { return round##S(x); } \
    long long llrint##S(T x) { return rint##S(x); } \
    long long llround##S(T x) { return round##S(x); }

FOR_EACH_TYPE(ROUNDING)
