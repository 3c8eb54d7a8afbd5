/* erf and erfc. */

#include "pair.h"

/* 1/sqrt(pi) */
#define NORMALISER ((pair){0x1.20dd750429b6dp-1, 0x1.1ae3a914fed8p-57})

/* Gives factor * e^(-x^2)/sqrt(pi), apart from 2^scale. */
static pair damped(pair factor, double x, int *scale) {
    return multiply(multiply(factor, NORMALISER), __pair_exp(negative(product(x, x)), scale));
}

/* For small x, erf x is damped 2x (1 + 2x^2/3 + (2x^2)^2/(3 * 5) + ...). */
static pair by_series(double x) {
    pair term = EXACT(2 * x), total = term, ratio = product(2 * x, x);
    for (int n = 3; size_of(term.high) > size_of(total.high) * 0x1p-70; n += 2)
        term = divide(multiply(term, ratio), EXACT(n)), total = add(total, term);
    int scale;
    total = damped(total, x, &scale);
    return scaled(total, two_to(scale));
}

/* For large x, erfc x is damped 1/(x + (1/2)/(x + (2/2)/(x + (3/2)/(x + ...)))). */
static double by_fraction(double x) {
    pair tail = EXACT(x);
    for (int n = 14 + 320 / (x * x); n; n--) tail = add(EXACT(x), divide(EXACT(n / 2.), tail));
    int scale;
    pair result = damped(divide(EXACT(1), tail), x, &scale);
    return __pair_finish(result, scale);
}

double erf(double x) {
    if (x != x || x == 0) return x;
    if (size_of(x) < 0x1p-900) return multiply(NORMALISER, EXACT(x * 0x1p201)).high * 0x1p-200;
    return size_of(x) < 2 ? by_series(x).high : with_sign_of(x, size_of(x) > 7 ? 1 : 1 - by_fraction(size_of(x)));
}

double erfc(double x) {
    if (x != x) return x;
    if (size_of(x) < 2) return subtract(EXACT(1), by_series(x)).high;
    if (x < 0) return x < -7 ? 2 : 2 - by_fraction(-x);
    return isinf(x) ? 0 : by_fraction(x > 30 ? 30 : x);
}
