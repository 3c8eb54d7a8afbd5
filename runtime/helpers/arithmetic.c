/* Arithmetic on unpacked numbers. Even 113 bits leave 15 spare ones in a significand, enough to round correctly. */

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
    if (left.exponent != right.exponent) return left.exponent < right.exponent;
    return is_less(left.significand, right.significand);
}

struct real __soft_add(struct real left, struct real right) {
    if (has_nan(left, right)) return either_nan(left, right);
    if (is_smaller(left, right)) return __soft_add(right, left);
    int subtracts = left.is_negative != right.is_negative;
    if (subtracts && !is_smaller(right, left)) {
        /* The sign of an exact zero depends on the rounding mode. */
        volatile double one = 1, zero = one - one;
        return left.kind == INFINITE ? invalid() : ZERO_WITH_SIGN(__builtin_signbit(zero) != 0);
    }
    if (left.kind == INFINITE || right.kind == ZERO) return left;
    wide larger = halved(left.significand);
    wide smaller = __wide_right_with_trace(right.significand, 1 + left.exponent - right.exponent);
    wide sum = subtracts ? minus(larger, smaller) : plus(larger, smaller);
    return __soft_normalise(left.is_negative, left.exponent + 1, sum);
}

struct real __soft_multiply(struct real left, struct real right) {
    int is_negative = left.is_negative != right.is_negative;
    if (has_nan(left, right)) return either_nan(left, right);
    if (left.kind == INFINITE || right.kind == INFINITE)
        return left.kind == ZERO || right.kind == ZERO ? invalid() : INFINITY_WITH_SIGN(is_negative);
    wide a = left.significand, b = right.significand, lowest = __wide_product(a.low, b.low);
    wide first = plus(__wide_product(a.high, b.low), WIDE(0, lowest.high));
    wide second = plus(__wide_product(a.low, b.high), WIDE(0, first.low));
    wide product = plus(plus(__wide_product(a.high, b.high), WIDE(0, first.high)), WIDE(0, second.high));
    product.low |= (lowest.low | second.low) != 0;
    return __soft_normalise(is_negative, left.exponent + right.exponent + 1, product);
}

struct real __soft_divide(struct real left, struct real right) {
    int is_negative = left.is_negative != right.is_negative;
    if (has_nan(left, right)) return either_nan(left, right);
    if (left.kind == right.kind && left.kind != FINITE) return invalid();
    if (left.kind == ZERO || right.kind == INFINITE) return ZERO_WITH_SIGN(is_negative);
    if (left.kind == INFINITE || right.kind == ZERO) {
        if (left.kind == FINITE) hardware_quotient(1, 0);
        return INFINITY_WITH_SIGN(is_negative);
    }
    wide remainder = halved(left.significand), divisor = halved(right.significand), quotient = WIDE(0, 0);
    for (int bit = 0; bit < 128; bit++, remainder = doubled(remainder)) {
        quotient = doubled(quotient);
        if (!is_less(remainder, divisor)) remainder = minus(remainder, divisor), quotient.low |= 1;
    }
    quotient.low |= !is_zero(remainder);
    return __soft_normalise(is_negative, left.exponent - right.exponent, quotient);
}

/* The schoolbook method: each pair of bits brought down gives one bit of the root. */
struct real __soft_root(struct real value) {
    enum { BITS = 120 };
    if (value.kind == NOT_A_NUMBER || value.kind == ZERO) return value;
    if (value.is_negative) return invalid();
    if (value.kind == INFINITE) return value;
    wide digits = value.exponent & 1 ? value.significand : halved(value.significand);
    wide root = WIDE(0, 0), remainder = root;
    for (int bit = 0; bit < BITS; bit++, digits = doubled(doubled(digits))) {
        remainder = plus(doubled(doubled(remainder)), WIDE(0, digits.high >> 62));
        root = doubled(root);
        if (is_less(doubled(root), remainder)) {
            remainder = minus(remainder, plus(doubled(root), WIDE(0, 1)));
            root.low |= 1;
        }
    }
    root.low |= !is_zero(remainder);
    return __soft_normalise(0, (value.exponent >> 1) + 128 - BITS, root);
}

int __soft_compare(struct real left, struct real right, int unordered, int is_ordering) {
    if (has_nan(left, right)) {
        if (is_ordering) invalid();
        quietened(either_nan(left, right));
        return unordered;
    }
    if (left.kind == ZERO && right.kind == ZERO) return 0;
    int order = left.is_negative != right.is_negative ? 1 : is_smaller(right, left) - is_smaller(left, right);
    return left.is_negative ? -order : order;
}
