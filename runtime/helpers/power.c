/* Whole powers, by repeated squaring. */

#define POWER(T) \
    T result = 1; \
    for (unsigned rest = exponent < 0 ? -(unsigned)exponent : (unsigned)exponent; rest; rest >>= 1) { \
        if (rest & 1) result *= base; \
        if (rest > 1) base *= base; \
    } \
    return exponent < 0 ? 1 / result : result

float __powisf2(float base, int exponent) { POWER(float); }
double __powidf2(double base, int exponent) { POWER(double); }
#if __LDBL_MANT_DIG__ == 64
long double __powixf2(long double base, int exponent) { POWER(long double); }
#elif __LDBL_MANT_DIG__ == 113
long double __powitf2(long double base, int exponent) { POWER(long double); }
#endif
