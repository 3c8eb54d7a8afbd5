/* Arithmetic on `_Float128`. Its 113 bits leave 15 spare ones in a significand, enough to round correctly. */

#include "real.h"

static int has_nan(struct real left, struct real right) {
    return left.kind == NOT_A_NUMBER || right.kind == NOT_A_NUMBER;
}

static struct real either_nan(struct real left, struct real right) {
    if (right.kind == NOT_A_NUMBER) right = quietened(right);
    return left.kind == NOT_A_NUMBER ? left : right;
}

static int is_smaller(struct real left, struct real right) {
    if (left.kind != right.kind) return left.kind < right.kind;
    return left.exponent != right.exponent ? left.exponent < right.exponent : left.significand < right.significand;
}

static struct real add(struct real left, struct real right) {
    if (has_nan(left, right)) return either_nan(left, right);
    if (is_smaller(left, right)) return add(right, left);
    int subtracts = left.is_negative != right.is_negative;
    if (subtracts && !is_smaller(right, left)) {
        /* The sign of an exact zero depends on the rounding mode. */
        volatile double one = 1, zero = one - one;
        return left.kind == INFINITE ? invalid() : (struct real){ZERO, __builtin_signbit(zero) != 0, 0, 0};
    }
    if (left.kind == INFINITE || right.kind == ZERO) return left;
    wide larger = left.significand >> 1;
    wide smaller = shift_keeping_trace(right.significand, 1 + left.exponent - right.exponent);
    return normalised(left.is_negative, left.exponent + 1, subtracts ? larger - smaller : larger + smaller);
}

static struct real multiply(struct real left, struct real right) {
    int is_negative = left.is_negative != right.is_negative;
    if (has_nan(left, right)) return either_nan(left, right);
    if (left.kind == INFINITE || right.kind == INFINITE)
        return left.kind == ZERO || right.kind == ZERO ? invalid() : (struct real){INFINITE, is_negative, 0, TOP_BIT};
    wide left_high = high(left.significand), left_low = (half)left.significand;
    wide right_high = high(right.significand), right_low = (half)right.significand;
    wide lowest = left_low * right_low, first = left_high * right_low + high(lowest);
    wide second = left_low * right_high + (half)first;
    wide product = left_high * right_high + high(first) + high(second);
    return normalised(is_negative, left.exponent + right.exponent + 1, product | ((half)(lowest | second) != 0));
}

static struct real divide(struct real left, struct real right) {
    int is_negative = left.is_negative != right.is_negative;
    if (has_nan(left, right)) return either_nan(left, right);
    if (left.kind == right.kind && left.kind != FINITE) return invalid();
    if (left.kind == ZERO || right.kind == INFINITE) return (struct real){ZERO, is_negative, 0, 0};
    if (left.kind == INFINITE || right.kind == ZERO) {
        if (left.kind == FINITE) hardware_quotient(1, 0);
        return (struct real){INFINITE, is_negative, 0, TOP_BIT};
    }
    wide remainder = left.significand >> 1, divisor = right.significand >> 1, quotient = 0;
    for (int bit = 0; bit < 128; bit++) {
        int fits = remainder >= divisor;
        quotient = quotient << 1 | fits;
        remainder = (remainder - (fits ? divisor : 0)) << 1;
    }
    return normalised(is_negative, left.exponent - right.exponent, quotient | (remainder != 0));
}

static struct real negated(struct real value) {
    value.is_negative ^= value.kind != NOT_A_NUMBER;
    return value;
}

/* -1, 0 or 1, or else `unordered`. An ordering, unlike a test of equality, objects even to a quiet NaN. */
static long compare(_Float128 left_value, _Float128 right_value, long unordered, int is_ordering) {
    struct real left = from_quad(left_value), right = from_quad(right_value);
    if (has_nan(left, right)) {
        if (is_ordering) invalid();
        quietened(either_nan(left, right));
        return unordered;
    }
    if (left.kind == ZERO && right.kind == ZERO) return 0;
    long order = left.is_negative != right.is_negative ? 1 : is_smaller(right, left) - is_smaller(left, right);
    return left.is_negative ? -order : order;
}

_Float128 __addtf3(_Float128 left, _Float128 right) { return to_quad(add(from_quad(left), from_quad(right))); }
_Float128 __subtf3(_Float128 left, _Float128 right) { return to_quad(add(from_quad(left), negated(from_quad(right)))); }
_Float128 __multf3(_Float128 left, _Float128 right) { return to_quad(multiply(from_quad(left), from_quad(right))); }
_Float128 __divtf3(_Float128 left, _Float128 right) { return to_quad(divide(from_quad(left), from_quad(right))); }
_Float128 __negtf2(_Float128 value) { return (union bits){(union bits){.quad = value}.all ^ TOP_BIT}.quad; }

long __eqtf2(_Float128 left, _Float128 right) { return compare(left, right, 1, 0) != 0; }
long __netf2(_Float128 left, _Float128 right) { return compare(left, right, 1, 0) != 0; }
long __lttf2(_Float128 left, _Float128 right) { return compare(left, right, 2, 1); }
long __letf2(_Float128 left, _Float128 right) { return compare(left, right, 2, 1); }
long __gttf2(_Float128 left, _Float128 right) { return compare(left, right, -2, 1); }
long __getf2(_Float128 left, _Float128 right) { return compare(left, right, -2, 1); }
long __unordtf2(_Float128 left, _Float128 right) { return compare(left, right, 2, 0) == 2; }
