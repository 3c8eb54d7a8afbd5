/* Prints a checksum of each helper routine's results over awkward and random operands, in every rounding mode. */
#include <complex.h>
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef unsigned __int128 wide;
enum { ROUNDS = 20000 };

static unsigned long long state = 1, sum;

static unsigned long long next(void) { return state ^= state << 13, state ^= state >> 7, state ^= state << 17; }

/* Long runs of equal bits find the ties and the carries. */
static wide integer(void) {
    wide bits = (wide)next() << 64;
    bits |= next();
    if (next() % 2) bits = ~(wide)0 << next() % 128;
    if (next() % 2) bits ^= (wide)1 << next() % 128;
    bits >>= next() % 128;
    return next() % 2 ? -bits : bits;
}

static _Float128 quad(void) {
    static const int exponents[] = {0, 1, 60, 16383 - 1070, 16383 - 140, 16383, 16383, 16383 + 1000, 32700, 32767};
    int exponent = exponents[next() % 10];
    if (exponent % 32767 && next() % 2) exponent += next() % 66;
    wide bits = next() % 8 ? integer() << 16 >> 16 : 0;
    bits |= (wide)(next() % 2 << 15 | exponent) << 112;
    _Float128 value;
    return memcpy(&value, &bits, sizeof value), value;
}

/* A value from 0 up to, but not including, 2 to the `bits`, even when it is rounded. */
static _Float128 below(int bits) { return (_Float128)(integer() >> (128 - bits)) * (_Float128)0.7; }

static double special(void) {
    static const double values[] = {0.0, -0.0, 1, -2, 4, 0.5, INFINITY, -INFINITY, NAN};
    return values[next() % 9];
}

static void mix(const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) sum = (sum ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3;
}

/* Which NaN comes out is not specified. */
#define CHECK(Operand, first, second, expression) \
    sum = 0; \
    for (int round = 0; round < ROUNDS; round++) { \
        volatile Operand a = first, b = second; \
        (void)b, feclearexcept(FE_ALL_EXCEPT); \
        __auto_type result = expression; \
        int flags = fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW); \
        mix(&flags, sizeof flags); \
        if (result == result) mix(&result, _Generic(result, long double: 10, default: sizeof result)); \
    } \
    printf("%s: %s: %llx\n", #Operand, #expression, sum)

static void check_conversions(void) {
    CHECK(__int128, integer(), 0, (float)a);
    CHECK(__int128, integer(), 0, (double)a);
    CHECK(__int128, integer(), 0, (long double)a);
    CHECK(__int128, integer(), 0, (_Float128)a);
    CHECK(wide, integer() >> 1, 0, (float)a);
    CHECK(wide, integer(), 0, (double)a);
    CHECK(wide, integer(), 0, (long double)a);
    CHECK(wide, integer(), 0, (_Float128)a);
    CHECK(long, integer(), 0, (_Float128)a + (_Float128)(int)a + (_Float128)(unsigned)a + (_Float128)(unsigned long)a);
    CHECK(float, below(127), 0, (__int128)-a + (wide)(2 * a));
    CHECK(double, below(127), 0, (__int128)-a + (wide)(2 * a));
    CHECK(long double, below(127), 0, (__int128)-a + (wide)(2 * a));
    CHECK(_Float128, below(127), 0, (__int128)-a + (wide)(2 * a));
    CHECK(_Float128, below(63), below(31), (long)-a + (unsigned long)(2 * a) + (int)-b + (unsigned)(2 * b));
    CHECK(_Float128, quad(), 0, (float)a);
    CHECK(_Float128, quad(), 0, (double)a);
    CHECK(_Float128, quad(), 0, (long double)a);
    CHECK(float, quad(), 0, (_Float128)a);
    CHECK(double, quad(), 0, (_Float128)a);
    CHECK(long double, quad(), 0, (_Float128)a);
}

static void check_quad(void) {
    CHECK(_Float128, quad(), quad(), a + b);
    CHECK(_Float128, quad(), next() % 4 ? quad() : a, a - b);
    CHECK(_Float128, quad(), quad(), a * b);
    CHECK(_Float128, quad(), quad(), a / b);
    CHECK(_Float128, quad(), next() % 4 ? quad() : a, (a == b) + 2 * (a != b) + 4 * __builtin_isunordered(a, b));
    CHECK(_Float128, quad(), next() % 4 ? quad() : a, (a < b) + 2 * (a <= b) + 4 * (a > b) + 8 * (a >= b));
}

/* Methods of complex division round differently, and raise different flags. */
static float part(_Complex long double value, int imaginary) {
    float rounded = imaginary ? cimagl(value) : creall(value);
    return feclearexcept(FE_ALL_EXCEPT), rounded + 1024;
}

int main(void) {
    CHECK(wide, integer(), integer() | 1 << next() % 9, a / b);
    CHECK(wide, integer(), integer() | 1 << next() % 9, a % b);
    CHECK(__int128, integer() | 1, integer() | 1 << next() % 9, a / b + 3 * (a % b));
    CHECK(long, integer(), 0, __builtin_popcountl(a) + 100 * __builtin_clrsbl(a));
    CHECK(double, special() + 0.1, (int)(next() % 41) - 20, __builtin_powi(a, b));
#define COMPLEX(Type) \
    CHECK(_Complex Type, CMPLX(special(), special()), CMPLX(special(), special()), part(a * b, round % 2)); \
    CHECK(_Complex Type, CMPLX(special(), special()), CMPLX(special(), special()), part(a / b, round % 2))
    COMPLEX(float);
    COMPLEX(double);
    COMPLEX(long double);
    for (int mode = 0; mode < 4; mode++) {
        fesetround((const int[]){FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}[mode]);
        check_conversions(), check_quad();
    }
}
