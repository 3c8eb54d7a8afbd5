/* The gamma function and its logarithm. */

#include "pair.h"

#include "gamma_zeros.h"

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

/* To the full precision of a pair, since its logarithm may cancel. */
static pair precise_sine(pair x) {
    pair term = x, total = x, ratio = negative(multiply(x, x));
    for (int n = 2; size_of(term.high) > total.high * 0x1p-80; n += 2)
        term = divide(multiply(term, ratio), EXACT(n * (n + 1))), total = add(total, term);
    return total;
}

/* For negative x, gamma(x) gamma(-x) = -pi/(x sin(pi x)). */
static pair log_gamma(double x, int *sign) {
    *sign = x > 0 || fmod(floor(x), 2) == 0 ? 1 : -1;
    if (size_of(x) < 0x1p-70) return negative(__pair_log(EXACT(size_of(x))));
    if (x > 0) return log_gamma_of_positive(x);
    pair sine = precise_sine(multiply(PI, EXACT(size_of(x - round(x)))));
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

/* Improves on `rough`, which is so small that few of its bits are right. */
static double near_negative_zero(double x, double rough) {
    for (size_t i = 0; i < sizeof zeros / sizeof *zeros; i++) {
        const double *place = zeros[i].place;
        pair u = multiply(add(sum(x - place[0], -place[1]), EXACT(-place[2])), zeros[i].slope);
        if (size_of(u.high) < 0x1p-10) return u.high + (u.low + u.high * u.high * POLYNOMIAL(u.high, zeros[i].series));
    }
    return rough;
}

double lgamma(double x) {
    signgam = x == 0 && signbit(x) ? -1 : 1;
    if (!isfinite(x)) return x * x;
    if (x <= 0 && trunc(x) == x) return pole(1);
    if (size_of(x - 1) < 0x1p-7) return x == 1 ? 0 : near_one(x - 1).high;
    if (size_of(x - 2) < 0x1p-7) return add(near_one(x - 2), __pair_log(EXACT(x - 1))).high + 0;
    if (x > 0x1p80) return __pair_finish(multiply(EXACT(x * 0x1p-80), add(__pair_log(EXACT(x)), EXACT(-1))), 80);
    double result = log_gamma(x, &signgam).high;
    return size_of(result) < 0x1p-11 ? near_negative_zero(x, result) : result;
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
