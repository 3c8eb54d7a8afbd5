/* The inverse circular functions. */

#include "pair.h"

/* atan(i/16) */
static const pair angles[17] = {
    {0, 0}, {0x1.ff55bb72cfdeap-5, -0x1.c934d86d23f1dp-60},
    {0x1.fd5ba9aac2f6ep-4, -0x1.cd37686760c17p-59}, {0x1.7b97b4bce5b02p-3, 0x1.347b0b4f881cap-58},
    {0x1.f5b75f92c80ddp-3, 0x1.8ab6e3cf7afbdp-57}, {0x1.362773707ebccp-2, -0x1.963a544b672d8p-57},
    {0x1.6f61941e4def1p-2, -0x1.c63aae6f6e918p-56}, {0x1.a64eec3cc23fdp-2, -0x1.24dec1b50b7ffp-56},
    {0x1.dac670561bb4fp-2, 0x1.a2b7f222f65e2p-56}, {0x1.0657e94db30dp-1, -0x1.d5b495f6349e6p-56},
    {0x1.1e00babdefeb4p-1, -0x1.928df287a668fp-58}, {0x1.345f01cce37bbp-1, 0x1.1021137c71102p-55},
    {0x1.4978fa3269ee1p-1, 0x1.2419a87f2a458p-56}, {0x1.5d58987169b18p-1, 0x1.0028e4bc5e7cap-57},
    {0x1.700a7c5784634p-1, -0x1.8c34d25aadef6p-56}, {0x1.819d0b7158a4dp-1, -0x1.bf76229d3b917p-56},
    {0x1.921fb54442d18p-1, 0x1.1a62633145c07p-55},
};

/* For t from 0 to 1, and c = i/16 near it: atan t = atan c + atan u, where u = (t - c)/(1 + tc) is at most 1/32. */
static pair small_angle(pair t) {
    static const double series[] = {-1 / 3., 1 / 5., -1 / 7., 1 / 9., -1 / 11., 1 / 13.};
    int i = nearest(16 * t.high);
    pair u = divide(sum(t.high - i / 16., t.low), add(EXACT(1), multiply(t, EXACT(i / 16.))));
    double square = u.high * u.high;
    return add(angles[i], (pair){u.high, u.low + u.high * square * POLYNOMIAL(square, series)});
}

/* The angle of a point in the upper half plane. Its coordinates are of moderate size, and not both zero. */
static double angle_of(pair y, pair x) {
    pair size = signbit(x.high) ? negative(x) : x;
    pair angle = y.high <= size.high ? small_angle(divide(y, size))
                                     : subtract(scaled(PI, 0.5), small_angle(divide(size, y)));
    return (signbit(x.high) ? subtract(PI, angle) : angle).high;
}

double atan2(double y, double x) {
    if (x != x || y != y) return x + y;
    if (isinf(x) || isinf(y)) x = with_sign_of(x, isinf(x) != 0), y = with_sign_of(y, isinf(y) != 0);
    if (y == 0) return signbit(x) ? with_sign_of(y, M_PI) : y;
    if (x > 0 && size_of(y) * 0x1p40 < x) return y / x;
    double factor = two_to(-(exponent_of(size_of(x) > size_of(y) ? x : y) / 400 * 400));
    return with_sign_of(y, angle_of(EXACT(size_of(y) * factor), EXACT(x * factor)));
}

double atan(double x) { return atan2(x, 1); }

/* sqrt(1 - x^2) */
static pair other_side(double x) { return __pair_root(multiply(sum(1, x), sum(1, -x))); }

double asin(double x) {
    if (!(size_of(x) <= 1)) return outside_domain(x);
    return size_of(x) < 0x1p-30 ? x : with_sign_of(x, angle_of(EXACT(size_of(x)), other_side(x)));
}

double acos(double x) { return size_of(x) <= 1 ? angle_of(other_side(x), EXACT(x)) : outside_domain(x); }
