/* Builtins give the same answers at compile time and at run time. */
#include <limits.h>
#include <math.h>
#include <stdio.h>

#define BOTH(builtin, type, value) do { \
        static const long long folded = builtin(value); volatile type run = value; \
        printf("%s %llx %llx\n", #builtin, folded, (long long)builtin(run)); \
    } while (0)
#define OVERFLOW(op, type_a, a, type_b, b, type) do { \
        volatile type_a x = a; volatile type_b y = b; type result; \
        int overflows = __builtin_##op##_overflow(x, y, &result); \
        printf("%s %d %llx\n", #op, overflows, (unsigned long long)result); \
    } while (0)

int main(void)
{
    BOTH(__builtin_clz, unsigned, 0x1000);
    BOTH(__builtin_ctzll, unsigned long long, 1ull << 40);
    BOTH(__builtin_popcountll, unsigned long long, 0xf0f0f0f0f0);
    BOTH(__builtin_parity, unsigned, 7);
    BOTH(__builtin_ffs, int, 0);
    BOTH(__builtin_ffsll, long long, 96);
    BOTH(__builtin_clrsb, int, -5);
    BOTH(__builtin_bswap16, unsigned short, 0x1234);
    BOTH(__builtin_bswap64, unsigned long long, 0x0102030405060708);
    BOTH(__builtin_isinf_sign, double, -INFINITY);
    BOTH(__builtin_isnormal, float, 1e-40f);
    BOTH(!!__builtin_signbit, long double, -0.0L);
    BOTH(fpclassify, double, NAN);

    OVERFLOW(add, int, INT_MAX, int, 1, int);
    OVERFLOW(add, int, INT_MAX, int, 1, unsigned);
    OVERFLOW(add, int, -2, unsigned, 1, unsigned);
    OVERFLOW(add, unsigned long long, ULLONG_MAX, long long, -1, unsigned long long);
    OVERFLOW(sub, unsigned, 0, unsigned, 1, int);
    OVERFLOW(sub, long long, LLONG_MIN, int, 1, long long);
    OVERFLOW(mul, long long, LLONG_MIN, long long, -1, long long);
    OVERFLOW(mul, long long, LLONG_MIN, long long, -1, unsigned long long);
    OVERFLOW(mul, unsigned long long, 1ull << 32, unsigned long long, 1ull << 32, unsigned long long);
    OVERFLOW(mul, int, -16, int, 8, signed char);
    OVERFLOW(mul, int, -16, int, -8, signed char);

    volatile double zero = 0;
    printf("%d %d %g\n", isunordered(zero, NAN), islessgreater(zero, 1), __builtin_copysign(2, -zero));
    printf("%d %d %d\n", __builtin_types_compatible_p(const int, int), __builtin_constant_p(zero),
           (int)sizeof __builtin_choose_expr(__builtin_constant_p(1), (char)0, 0.0));
    return __builtin_expect(zero != 0, 0);
}
