/* Numbers held as the sum of two doubles, for about 104 bits of precision.

   Each function works in pairs wherever a double's error would show, to 58 bits or better, and rounds once. All
   polynomials are plain Taylor series, written as fractions. Other constants were worked out to 1500 bits from the
   formula beside them; a pair is the nearest double and the nearest double to what remains. */

#include <errno.h>
#include <math.h>

typedef struct { double high, low; } pair;

#define EXACT(value) ((pair){value, 0})
#define PI ((pair){0x1.921fb54442d18p+1, 0x1.1a62633145c07p-53})
#define LOG_2 ((pair){0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56})

pair __pair_add(pair a, pair b);
pair __pair_multiply(pair a, pair b);
pair __pair_divide(pair a, pair b);
pair __pair_root(pair a);
/* e^x is the result times 2^scale. |x| is less than 1500. */
pair __pair_exp(pair x, int *scale);
/* x is positive and finite. */
pair __pair_log(pair x);
/* Rounds x * 2^scale, and reports a result that is out of range. */
double __pair_finish(pair x, int scale);

#define add __pair_add
#define multiply __pair_multiply
#define divide __pair_divide

static inline pair negative(pair a) { return (pair){-a.high, -a.low}; }
static inline pair subtract(pair a, pair b) { return add(a, negative(b)); }
/* The factor is a power of two. */
static inline pair scaled(pair a, double factor) { return (pair){a.high * factor, a.low * factor}; }

/* The sum of two doubles, of which `a` is the larger in size. */
static inline pair ordered_sum(double a, double b) { return (pair){a + b, b - (a + b - a)}; }

static inline pair sum(double a, double b) {
    double total = a + b, b_part = total - a;
    return (pair){total, (a - (total - b_part)) + (b - b_part)};
}

/* The upper 26 bits. Products of such halves are exact (Dekker's method). */
static inline double upper_half(double a) {
    double spread = a * (0x1p27 + 1);
    return spread - (spread - a);
}

static inline pair product(double a, double b) {
    double a1 = upper_half(a), a2 = a - a1, b1 = upper_half(b), b2 = b - b1;
    return (pair){a * b, a1 * b1 - a * b + a1 * b2 + a2 * b1 + a2 * b2};
}

static inline double horner(double x, const double *coefficients, int count) {
    double total = coefficients[--count];
    while (count--) total = total * x + coefficients[count];
    return total;
}

/* The coefficients start with the constant term. */
#define POLYNOMIAL(x, coefficients) horner(x, coefficients, sizeof coefficients / sizeof(double))

union twice { double value; unsigned long long bits; };

static inline int exponent_of(double x) { return (int)((union twice){x}.bits >> 52 & 0x7ff) - 1023; }
/* For -1022 to 1023. */
static inline double two_to(int power) { return (union twice){.bits = (unsigned long long)(power + 1023) << 52}.value; }
static inline double size_of(double x) { return __builtin_fabs(x); }
static inline double with_sign_of(double x, double size) { return signbit(x) ? -size : size; }
static inline int nearest(double x) { return x + (x < 0 ? -0.5 : 0.5); }

/* These also raise the floating-point exception. A NaN is no error. */
static inline double outside_domain(double x) {
    if (x != x) return x + x;
    volatile double zero = 0;
    return errno = EDOM, size_of(zero / zero);
}

static inline double pole(double sign) {
    volatile double zero = 0;
    return errno = ERANGE, sign / zero;
}
