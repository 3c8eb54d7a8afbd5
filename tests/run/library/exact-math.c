/* The functions whose results are exact, on awkward and random numbers; and special cases of the others. */
#include <errno.h>
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static uint64_t state = 1, hash;
static uint64_t next(void) { return state = state * 6364136223846793005u + 1442695040888963407u; }

static const double awkward[] = {0, -0.0, 0.5, -0.5, 1, -1, 1.5, 2.5, -3, 0.49999999999999994, 4503599627370495.5,
                                 DBL_MAX, DBL_MIN, -DBL_TRUE_MIN, INFINITY, -INFINITY, NAN};
enum { AWKWARD = sizeof awkward / sizeof *awkward };

static double sample(void) {
    uint64_t bits = next(), kind = next() >> 61;
    double value;
    if (kind > 3) bits = (bits & 0x803fffffffffffff) | 0x4000000000000000;
    if (kind > 5) bits &= 0xfffff00000000000;
    memcpy(&value, &bits, sizeof value);
    return kind < 2 ? awkward[(next() >> 40) % AWKWARD] : value;
}

static void mix(double value) {
    uint64_t bits = 1;
    if (value == value) memcpy(&bits, &value, sizeof bits);
    hash = (hash ^ bits ^ hash >> 29) * 1099511628211;
}

#define TRY(formula) \
    hash = 0; \
    for (int i = 0, n; i < 1500; i++) { \
        double x = sample(), y = sample(), z = sample(); \
        mix(formula); \
    } \
    printf("%s %016llx\n", #formula, (unsigned long long)hash)

static void special(const char *name, double (*function)(double)) {
    printf("%s", name);
    for (int i = 0; i < AWKWARD; i++) {
        errno = 0;
        double value = function(awkward[i]);
        printf(" %.6g%s", value != value ? NAN : value, errno == EDOM ? "D" : errno && isinf(value) ? "R" : "");
    }
    puts("");
}

#define SPECIAL(name) special(#name, name)

int main(void) {
    TRY(floor(x)); TRY(ceil(x)); TRY(trunc(x)); TRY(round(x)); TRY(rint(x)); TRY(nearbyintf(x)); TRY(floorl(x));
    TRY(modf(x, &y)); TRY(fmod(x, y)); TRY(fmodf(x, y)); TRY(fmodl(x, y)); TRY(remainder(x, y)); TRY(logb(x));
    TRY(isfinite(remquo(x, y, &n)) ? n % 8 : 0); TRY((y = frexp(x, &n), isfinite(y) ? y + n : y));
    TRY(ldexp(x, (int)(next() >> 52) - 2048)); TRY(nextafter(x, y)); TRY(nextafterf(x, y)); TRY(fdim(x, y));
    TRY(sqrt(x)); TRY(sqrtf(x)); TRY((float)sqrtl(x)); TRY(fma(x, y, z)); TRY(fma(x, y, -(x * y))); TRY(fmaf(x, y, z));
    TRY(fabs(x) < 1e18 ? llround(x) : 0); TRY((long long)next() >> i % 64); TRY((float)(next() >> i % 64));
    TRY((float)((long long)next() >> i % 64)); TRY(x > 0 && x < 1.8e19 ? (uint64_t)x % 1000 : 0);

    SPECIAL(sin), SPECIAL(cos), SPECIAL(tan), SPECIAL(asin), SPECIAL(acos), SPECIAL(atan), SPECIAL(sinh), SPECIAL(cosh);
    SPECIAL(tanh), SPECIAL(asinh), SPECIAL(acosh), SPECIAL(atanh), SPECIAL(exp), SPECIAL(exp2), SPECIAL(expm1);
    SPECIAL(log), SPECIAL(log2), SPECIAL(log10), SPECIAL(log1p), SPECIAL(cbrt), SPECIAL(erf), SPECIAL(erfc);
    SPECIAL(lgamma), SPECIAL(tgamma);
    hash = 0;
    for (int i = 0; i < AWKWARD * AWKWARD; i++) {
        double x = awkward[i / AWKWARD], y = awkward[i % AWKWARD];
        mix((float)pow(x, y)), mix((float)atan2(x, y)), mix((float)hypot(x, y));
    }
    printf("%016llx\n", (unsigned long long)hash);
    for (volatile int n = 0; n <= 22; n += 11) printf("%.17g %.17g %.17g\n", pow(10, n), log10(pow(10, n)), log2(exp2(n)));

    volatile double half = 0.5, zero = 0;
    fesetround(FE_UPWARD);
    printf("%d %.0f %.1f ", fegetround() == FE_UPWARD, half, half / 50);
    fesetround(FE_TONEAREST), feclearexcept(FE_ALL_EXCEPT);
    half /= zero;
    printf("%d\n", fetestexcept(FE_ALL_EXCEPT) == FE_DIVBYZERO);
}
