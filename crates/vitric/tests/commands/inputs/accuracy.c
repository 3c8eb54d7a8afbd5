/* Built twice. With our library it writes arguments and results; with -DJUDGE and glibc it reads them, works each
   out again in 113 bits, and prints the largest errors in units of the last place. */
#define _GNU_SOURCE
#include <math.h>
#include <stdint.h>
#include <stdio.h>

#define UNARY(X) \
    X(sin) X(cos) X(tan) X(asin) X(acos) X(atan) X(sinh) X(cosh) X(tanh) X(asinh) X(acosh) X(atanh) X(exp) X(exp2) \
    X(expm1) X(log) X(log2) X(log10) X(log1p) X(cbrt) X(sqrt) X(erf) X(erfc) X(lgamma) X(tgamma)
#define BINARY(X) X(pow) X(atan2) X(hypot)

#ifndef SAMPLES
#define SAMPLES 4000
#endif

struct record { double x, y, twice, single; };

#ifdef JUDGE
static double error(double result, _Float128 exact, int precision, int least) {
    if (exact != exact || result != result) return (exact != exact) == (result != result) ? 0 : INFINITY;
    if (isinf(result)) return result == (precision == 24 ? (float)exact : (double)exact) ? 0 : INFINITY;
    int exponent = exact == 0 || ilogbf128(exact) < least ? least : ilogbf128(exact);
    return ldexpf128(fabsf128(result - exact), precision - 1 - exponent);
}

#define EACH(name, ...) { \
    double worst[2] = {0}, at = 0; \
    for (int i = 0; i < SAMPLES; i++) { \
        struct record r; \
        if (!fread(&r, sizeof r, 1, stdin)) return 1; \
        _Float128 x = r.x, y = r.y; \
        double own = error(r.twice, name##f128(__VA_ARGS__), 53, -1022); \
        if (own > worst[0]) worst[0] = own, at = r.x; \
        x = (float)r.x, y = (float)r.y; \
        worst[1] = fmax(worst[1], error(r.single, name##f128(__VA_ARGS__), 24, -126)); \
    } \
    printf("%s %.3f %.3f %a\n", #name, worst[0], worst[1], at); \
}
#else
static uint64_t state = 1;
static uint64_t next(void) { return state = state * 6364136223846793005u + 1442695040888963407u; }

/* Of every size, and near the places where results cancel. */
static double sample(void) {
    double unit = (int64_t)next() * 0x1p-63;
    int spread = next() >> 53;
    switch (next() >> 61) {
    case 0: return ldexp(unit, spread - 1060);
    case 1: return ldexp(unit, spread % 100 - 60);
    case 2: return spread % 7 - 3 + ldexp(unit, -(spread % 53));
    case 3: return spread * M_PI_2 + ldexp(unit, -(spread % 50));
    case 4: return unit * 750;
    case 5: return unit * 30;
    case 6: return unit * 4;
    default: return unit;
    }
}

/* Bisects, from the pole on either side of a random negative interval, for a random number of steps. */
static double near_zero_of_lgamma(void) {
    double pole = -3 - (int)(next() >> 60), inside = pole + (next() >> 63 ? 0.4 : -0.6);
    for (int steps = 1 + (next() >> 58); steps && (pole + inside) / 2 != pole; steps--)
        *(lgamma((pole + inside) / 2) > 0 ? &pole : &inside) = (pole + inside) / 2;
    return inside;
}

#define EACH(name, ...) \
    for (int i = 0; i < SAMPLES; i++) { \
        double x = sample(), y = sample(); \
        if (#name[1] == 'g' && i % 4 == 0) x = near_zero_of_lgamma(); \
        if (#name[0] == 'p' && i % 2) y = (i % 1400 - 700) / log(x = fabs(x)); \
        fwrite(&(struct record){x, y, name(__VA_ARGS__), name##f(__VA_ARGS__)}, sizeof(struct record), 1, stdout); \
    }
#endif

#define ONE(name) EACH(name, x)
#define TWO(name) EACH(name, x, y)

int main(void) { UNARY(ONE) BINARY(TWO) }
