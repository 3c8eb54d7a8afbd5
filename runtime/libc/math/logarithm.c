/* Logarithms, and the inverse hyperbolic functions that are made from them. */

#include "pair.h"

/* log(i/32), from i = 24 */
static const pair logarithms[25] = {
    {-0x1.269621134db92p-2, -0x1.e0efadd9db02bp-56}, {-0x1.f991c6cb3b379p-3, -0x1.f665066f980a2p-57},
    {-0x1.a93ed3c8ad9e3p-3, -0x1.bcafa9de97203p-57}, {-0x1.5bf406b543db2p-3, 0x1.1f5b44c0df7e7p-61},
    {-0x1.1178e8227e47cp-3, 0x1.0e63a5f01c691p-58}, {-0x1.9335e5d594989p-4, 0x1.478a85704ccb7p-58},
    {-0x1.08598b59e3a07p-4, 0x1.dd7009902bf32p-58}, {-0x1.0415d89e74444p-5, -0x1.c05cf1d753622p-59},
    {0, 0}, {0x1.f829b0e7833p-6, 0x1.33e3f04f1ef23p-60},
    {0x1.f0a30c01162a6p-5, 0x1.85f325c5bbacdp-59}, {0x1.6f0d28ae56b4cp-4, -0x1.906d99184b992p-58},
    {0x1.e27076e2af2e6p-4, -0x1.61578001e0162p-60}, {0x1.29552f81ff523p-3, 0x1.301771c407dbfp-57},
    {0x1.5ff3070a793d4p-3, -0x1.bc60efafc6f6ep-58}, {0x1.9525a9cf456b4p-3, 0x1.d904c1d4e2e26p-57},
    {0x1.c8ff7c79a9a22p-3, -0x1.4f689f8434012p-57}, {0x1.fb9186d5e3e2bp-3, -0x1.caaae64f21acbp-57},
    {0x1.1675cababa60ep-2, 0x1.ce63eab883717p-61}, {0x1.2e8e2bae11d31p-2, -0x1.8f4cdb95ebdf9p-56},
    {0x1.4618bc21c5ec2p-2, 0x1.f42decdeccf1dp-56}, {0x1.5d1bdbf5809cap-2, 0x1.4236383dc7fe1p-56},
    {0x1.739d7f6bbd007p-2, -0x1.8c76ceb014b04p-56}, {0x1.89a3386c1425bp-2, -0x1.29639dfbbf0fbp-56},
    {0x1.9f323ecbf984cp-2, -0x1.a92e513217f5cp-59},
};

/* With x = 2^n m and c = i/32 near m, log x = n log 2 + log c + 2 atanh s, where s = (m - c)/(m + c) < 0.011. */
pair __pair_log(pair x) {
    static const double series[] = {2 / 3., 2 / 5., 2 / 7., 2 / 9., 2 / 11.};
    /* log 2, with a first part so short that its multiples are exact */
    static const double log_2[] = {0x1.62e42fefa3p-1, 0x1.3de6af278ece6p-42};
    int shift = x.high < 0x1p-900 ? -200 : x.high > 0x1p900 ? 200 : 0;
    x = scaled(x, two_to(-shift));
    int n = exponent_of(x.high * (4 / 3.));
    pair m = scaled(x, two_to(-n));
    int i = nearest(32 * m.high);
    pair below = sum(m.high, i / 32.), s = divide(sum(m.high - i / 32., m.low), (pair){below.high, below.low + m.low});
    double square = s.high * s.high, rest = square * (s.high * POLYNOMIAL(square, series) + 2 * s.low);
    pair known = add((pair){(n + shift) * log_2[0], (n + shift) * log_2[1]}, logarithms[i - 24]);
    return add(known, (pair){2 * s.high, 2 * s.low + rest});
}

static int is_ordinary(double x) { return isfinite(x) && x > 0; }
static double special(double x) { return x == 0 ? pole(-1) : x > 0 ? x : outside_domain(x); }

static double log_times(double x, pair factor) {
    return is_ordinary(x) ? multiply(__pair_log(EXACT(x)), factor).high : special(x);
}

double log(double x) { return is_ordinary(x) ? __pair_log(EXACT(x)).high : special(x); }
/* The factors are 1/log 2 and 1/log 10. */
double log2(double x) { return log_times(x, (pair){0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56}); }
double log10(double x) { return log_times(x, (pair){0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57}); }

double log1p(double x) {
    if (size_of(x) < 0x1p-60) return x;
    return is_ordinary(1 + x) ? __pair_log(sum(1, x)).high : special(1 + x);
}

/* log(x + sqrt(x^2 + offset)) */
static double log_with_root(double x, double offset) {
    if (x > 0x1p40) return add(__pair_log(EXACT(x)), LOG_2).high;
    return __pair_log(add(EXACT(x), __pair_root(add(product(x, x), EXACT(offset))))).high;
}

double asinh(double x) {
    return !isfinite(x) || size_of(x) < 0x1p-30 ? x : with_sign_of(x, log_with_root(size_of(x), 1));
}
double acosh(double x) { return !(x >= 1) ? outside_domain(x) : isinf(x) ? x : log_with_root(x, -1); }

double atanh(double x) {
    if (!(size_of(x) < 1)) return size_of(x) == 1 ? pole(x) : outside_domain(x);
    return size_of(x) < 0x1p-30 ? x : __pair_log(divide(sum(1, x), sum(1, -x))).high / 2;
}
