/* Arithmetic on pairs. */

#include "pair.h"

pair __pair_add(pair a, pair b) {
    pair high = sum(a.high, b.high);
    return sum(high.high, high.low + (a.low + b.low));
}

pair __pair_multiply(pair a, pair b) {
    pair high = product(a.high, b.high);
    return ordered_sum(high.high, high.low + (a.high * b.low + a.low * b.high));
}

pair __pair_divide(pair a, pair b) {
    double guess = a.high / b.high;
    pair back = product(guess, b.high);
    return ordered_sum(guess, (a.high - back.high - back.low + a.low - guess * b.low) / b.high);
}

pair __pair_root(pair a) {
    if (a.high == 0) return a;
    double guess = sqrt(a.high);
    pair back = product(guess, guess);
    return ordered_sum(guess, (a.high - back.high - back.low + a.low) / (2 * guess));
}

double __pair_finish(pair x, int scale) {
    int third = scale / 3;
    double result = (x.high + x.low) * two_to(third) * two_to(third) * two_to(scale - 2 * third);
    if (isinf(result) || result == 0) errno = ERANGE;
    return result;
}
