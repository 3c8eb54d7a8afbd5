/* The gamma function and its logarithm. */

#include "pair.h"

int signgam;

/* Stirling's series, after stepping x up to 16 by gamma(x + 1) = x gamma(x). Its terms are B(2n)/(2n(2n - 1)), of
   the Bernoulli numbers. */
static pair log_gamma_of_positive(double start) {
    static const double series[] = {
        -1 / 360., 1 / 1260., -1 / 1680., 1 / 1188., -691 / 360360., 1 / 156., -3617 / 122400., 43867 / 244188.,
        -174611 / 125400.,
    };
    /* log(2 pi)/2 */
    const pair constant = {0x1.d67f1c864beb5p-1, -0x1.65b5a1b7ff5dfp-55};
    pair x = EXACT(start), steps = EXACT(1);
    for (; x.high < 16; x = add(x, EXACT(1))) steps = multiply(steps, x);
    double inverse = 1 / x.high, square = inverse * inverse;
    pair tail = add(divide(EXACT(1), multiply(x, EXACT(12))), EXACT(inverse * square * POLYNOMIAL(square, series)));
    pair main = subtract(multiply(add(x, EXACT(-0.5)), __pair_log(x)), x);
    return subtract(add(main, add(constant, tail)), __pair_log(steps));
}

/* For negative x, gamma(x) gamma(-x) = -pi/(x sin(pi x)). */
static pair log_gamma(double x, int *sign) {
    *sign = x > 0 || fmod(floor(x), 2) == 0 ? 1 : -1;
    if (size_of(x) < 0x1p-70) return negative(__pair_log(EXACT(size_of(x))));
    if (x > 0) return log_gamma_of_positive(x);
    double rest = size_of(x - round(x));
    pair sine = __pair_sin(multiply(PI, EXACT(rest > 0.25 ? 0.5 - rest : rest)), rest > 0.25);
    return subtract(__pair_log(divide(PI, multiply(sine, EXACT(-x)))), log_gamma_of_positive(-x));
}

/* Next to its zeros at 1 and 2: log gamma(1 + t) = -(Euler's constant) t + the sum of zeta(n) (-t)^n/n. */
static pair near_one(double t) {
    static const double series[] = {
        0x1.a51a6625307d3p-1, -0x1.9a4d55beab2d7p-2, 0x1.151322ac7d848p-2, -0x1.a8b9c17aa6149p-3,
        0x1.5b40cb100c306p-3, -0x1.2703a1dcea3aep-3, 0x1.010b36af86397p-3, -0x1.c806706d57db4p-4,
        0x1.9a01e385d5f8fp-4,
    };
    const pair slope = {-0x1.2788cfc6fb619p-1, 0x1.6cb90701fbfabp-58};
    return multiply(EXACT(t), add(slope, EXACT(t * POLYNOMIAL(t, series))));
}

double lgamma(double x) {
    signgam = x == 0 && signbit(x) ? -1 : 1;
    if (!isfinite(x)) return x * x;
    if (x <= 0 && trunc(x) == x) return pole(1);
    if (size_of(x - 1) < 0x1p-7) return x == 1 ? 0 : near_one(x - 1).high;
    if (size_of(x - 2) < 0x1p-7) return add(near_one(x - 2), __pair_log(EXACT(x - 1))).high + 0;
    if (x > 0x1p80) return __pair_finish(multiply(EXACT(x * 0x1p-80), add(__pair_log(EXACT(x)), EXACT(-1))), 80);
    return log_gamma(x, &signgam).high;
}

double tgamma(double x) {
    if (x == 0) return pole(with_sign_of(x, 1));
    if (!(x > 0) && !(trunc(x) > x)) return outside_domain(x);
    if (isinf(x)) return x;
    int sign, scale;
    pair logarithm = log_gamma(x > 200 ? 200 : x, &sign);
    pair result = __pair_exp(logarithm.high < -1400 ? EXACT(-1400) : logarithm, &scale);
    return sign * __pair_finish(result, scale);
}
