/* The `float` and `long double` forms of the functions that are worked out for `double`. */

#include <errno.h>
#include <math.h>

static float narrowed(double value) {
    float result = value;
    if ((isinf(result) && !isinf(value)) || (result == 0 && value != 0)) errno = ERANGE;
    return result;
}

#define UNARY(name) \
    float name##f(float x) { return narrowed(name(x)); } \
    long double name##l(long double x) { return name(x); }
#define BINARY(name) \
    float name##f(float x, float y) { return narrowed(name(x, y)); } \
    long double name##l(long double x, long double y) { return name(x, y); }

UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan)
UNARY(sinh) UNARY(cosh) UNARY(tanh) UNARY(asinh) UNARY(acosh) UNARY(atanh)
UNARY(exp) UNARY(exp2) UNARY(expm1) UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p)
UNARY(cbrt) UNARY(erf) UNARY(erfc) UNARY(lgamma) UNARY(tgamma)
BINARY(atan2) BINARY(hypot) BINARY(pow)
