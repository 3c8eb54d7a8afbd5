/* Exponentials, and the hyperbolic functions that are made from them. */

#include "pair.h"

/* 2^(i/32) */
static const pair powers[32] = {
    {0x1p+0, 0}, {0x1.059b0d3158574p+0, 0x1.d73e2a475b465p-55},
    {0x1.0b5586cf9890fp+0, 0x1.8a62e4adc610bp-54}, {0x1.11301d0125b51p+0, -0x1.6c51039449b3ap-54},
    {0x1.172b83c7d517bp+0, -0x1.19041b9d78a76p-55}, {0x1.1d4873168b9aap+0, 0x1.e016e00a2643cp-54},
    {0x1.2387a6e756238p+0, 0x1.9b07eb6c70573p-54}, {0x1.29e9df51fdee1p+0, 0x1.612e8afad1255p-55},
    {0x1.306fe0a31b715p+0, 0x1.6f46ad23182e4p-55}, {0x1.371a7373aa9cbp+0, -0x1.63aeabf42eae2p-54},
    {0x1.3dea64c123422p+0, 0x1.ada0911f09ebcp-55}, {0x1.44e086061892dp+0, 0x1.89b7a04ef80dp-59},
    {0x1.4bfdad5362a27p+0, 0x1.d4397afec42e2p-56}, {0x1.5342b569d4f82p+0, -0x1.07abe1db13cadp-55},
    {0x1.5ab07dd485429p+0, 0x1.6324c054647adp-54}, {0x1.6247eb03a5585p+0, -0x1.383c17e40b497p-54},
    {0x1.6a09e667f3bcdp+0, -0x1.bdd3413b26456p-54}, {0x1.71f75e8ec5f74p+0, -0x1.16e4786887a99p-55},
    {0x1.7a11473eb0187p+0, -0x1.41577ee04992fp-55}, {0x1.82589994cce13p+0, -0x1.d4c1dd41532d8p-54},
    {0x1.8ace5422aa0dbp+0, 0x1.6e9f156864b27p-54}, {0x1.93737b0cdc5e5p+0, -0x1.75fc781b57ebcp-57},
    {0x1.9c49182a3f09p+0, 0x1.c7c46b071f2bep-56}, {0x1.a5503b23e255dp+0, -0x1.d2f6edb8d41e1p-54},
    {0x1.ae89f995ad3adp+0, 0x1.7a1cd345dcc81p-54}, {0x1.b7f76f2fb5e47p+0, -0x1.5584f7e54ac3bp-56},
    {0x1.c199bdd85529cp+0, 0x1.11065895048ddp-55}, {0x1.cb720dcef9069p+0, 0x1.503cbd1e949dbp-56},
    {0x1.d5818dcfba487p+0, 0x1.2ed02d75b3707p-55}, {0x1.dfc97337b9b5fp+0, -0x1.1a5cd4f184b5cp-54},
    {0x1.ea4afa2a490dap+0, -0x1.e9c23179c2893p-54}, {0x1.f50765b6e454p+0, 0x1.9d3e12dd8a18bp-54},
};

/* With x = n log(2)/32 + r, e^x = 2^(n/32) e^r, and r is at most 0.011. */
pair __pair_exp(pair x, int *scale) {
    /* log(2)/32, with a first part so short that its multiples are exact */
    static const double step[] = {0x1.62e42fefap-6, 0x1.cf79abc9e3b3ap-45};
    static const double series[] = {1 / 2., 1 / 6., 1 / 24., 1 / 120., 1 / 720., 1 / 5040., 1 / 40320.};
    int n = nearest(x.high * (32 / M_LN2));
    pair r = sum(x.high - n * step[0], x.low - n * step[1]), power = powers[n & 31];
    double rest = r.low + r.high * (r.low + r.high * POLYNOMIAL(r.high, series));
    pair linear = product(power.high, r.high), main = ordered_sum(power.high, linear.high);
    *scale = n >> 5;
    return ordered_sum(main.high, main.low + (linear.low + power.low * (1 + r.high) + power.high * rest));
}

/* Beyond this every result is out of range. */
static double limited(double x) { return x > 1400 ? 1400 : x < -1400 ? -1400 : x; }

static double scaled_exp(pair x, int extra) {
    int scale;
    pair result = __pair_exp(x, &scale);
    return __pair_finish(result, scale + extra);
}

static pair exp_less_one(double x) {
    if (size_of(x) < 0x1p-30) return (pair){x, x * x / 2};
    int scale;
    pair result = __pair_exp(EXACT(x), &scale);
    return add(scaled(result, two_to(scale)), EXACT(-1));
}

double exp(double x) { return !isfinite(x) ? x < 0 ? 0 : x + x : scaled_exp(EXACT(limited(x)), 0); }

double exp2(double x) {
    if (!isfinite(x)) return exp(x);
    int whole = nearest(limited(x));
    return scaled_exp(multiply(EXACT(limited(x) - whole), LOG_2), whole);
}

double expm1(double x) {
    if (!(size_of(x) < 50)) return exp(x < 0 ? -50 : x) - 1;
    pair result = exp_less_one(x);
    return x == 0 ? x : result.high + result.low;
}

/* Above 25, e^-x no longer counts. With g = e^x - 1, sinh x = (g + g/(g + 1))/2. */
double sinh(double x) {
    if (!isfinite(x) || size_of(x) < 0x1p-30) return x;
    if (size_of(x) > 25) return with_sign_of(x, scaled_exp(EXACT(limited(size_of(x))), -1));
    pair grown = exp_less_one(size_of(x));
    return with_sign_of(x, add(grown, divide(grown, add(grown, EXACT(1)))).high / 2);
}

double cosh(double x) {
    if (!(size_of(x) <= 25)) return sinh(size_of(x));
    pair power = add(exp_less_one(x), EXACT(1));
    return add(power, divide(EXACT(1), power)).high / 2;
}

double tanh(double x) {
    if (!(size_of(x) >= 0x1p-30)) return x;
    if (size_of(x) > 25) return with_sign_of(x, 1);
    pair grown = exp_less_one(2 * size_of(x));
    return with_sign_of(x, divide(grown, add(grown, EXACT(2))).high);
}
