/* Powers and roots. */

#include "pair.h"

static double exp_of(pair x) {
    int scale;
    pair result = __pair_exp(x, &scale);
    return __pair_finish(result, scale);
}

static int is_whole(double x) { return trunc(x) == x; }

double pow(double x, double y) {
    if (x == 1 || y == 0) return 1;
    if (x != x || y != y) return x + y;
    double size = size_of(x), sign = signbit(x) && is_whole(y) && !is_whole(y / 2) && size_of(y) >= 1 ? -1 : 1;
    if (isinf(y)) return size == 1 ? 1 : (size > 1) == (y > 0) ? INFINITY : 0;
    if (x == 0) return y < 0 ? pole(sign) : sign * 0;
    if (isinf(x)) return sign * (y < 0 ? 0 : INFINITY);
    if (x < 0 && !is_whole(y)) return outside_domain(x);
    if (size == 1) return sign;
    pair logarithm = __pair_log(EXACT(size));
    double rough = logarithm.high * y;
    return sign * exp_of(size_of(rough) > 1400 ? EXACT(with_sign_of(rough, 1400)) : multiply(logarithm, EXACT(y)));
}

double cbrt(double x) {
    if (!isfinite(x) || x == 0) return x + x;
    return with_sign_of(x, exp_of(divide(__pair_log(EXACT(size_of(x))), EXACT(3))));
}

double hypot(double x, double y) {
    if (isinf(x) || isinf(y)) return INFINITY;
    if (x != x || y != y || x == 0 || y == 0) return size_of(x) + size_of(y);
    int scale = exponent_of(size_of(x) > size_of(y) ? x : y) / 400 * 400;
    x *= two_to(-scale), y *= two_to(-scale);
    return __pair_finish(__pair_root(add(product(x, x), product(y, y))), scale);
}
