/* Functions whose results are exact, or rounded once. They work on unpacked numbers, so the type matters little. */

#include <limits.h>

#include "../../helpers/real.h"
#include "types.h"

enum { FAR = 1 << 20 };

static struct real outside_domain(void) { return errno = EDOM, invalid(); }

static struct real times_power_of_two(struct real x, long power) {
    if (x.kind == FINITE) x.exponent += power > FAR ? FAR : power < -FAR ? -FAR : power;
    return x;
}

/* Long division. With `quotient`, that is rounded to nearest and its low bits are stored; otherwise it is cut. */
static struct real remainder_of(struct real x, struct real y, int *quotient) {
    if (quotient) *quotient = 0;
    if (x.kind == NOT_A_NUMBER || y.kind == NOT_A_NUMBER) return __soft_add(x, y);
    if (x.kind == INFINITE || y.kind == ZERO) return outside_domain();
    if (x.kind == ZERO || y.kind == INFINITE || x.exponent < y.exponent - 1) return x;
    /* The rest is kept doubled, so that it compares with the divisor as the true rest does with a half. */
    wide rest = halved(halved(x.significand)), divisor = halved(halved(y.significand));
    unsigned bits = 0;
    for (int step = x.exponent - y.exponent; step >= 0; step--, rest = doubled(rest)) {
        bits <<= 1;
        if (!is_less(rest, divisor)) rest = minus(rest, divisor), bits++;
    }
    int goes_up = quotient && (bits & 1 ? !is_less(rest, divisor) : is_less(divisor, rest));
    if (goes_up) rest = minus(doubled(divisor), rest), bits++;
    if (quotient) *quotient = (x.is_negative == y.is_negative ? 1 : -1) * (int)(bits & INT_MAX);
    return __soft_normalise(x.is_negative != goes_up, y.exponent + 1, rest);
}

/* `least` is the exponent of the smallest normal number. */
static struct real neighbour(struct real x, struct real goal, int precision, int least) {
    int order = __soft_compare(goal, x, 2, 0);
    if (order == 2) return __soft_add(x, goal);
    if (order == 0) return goal;
    if (x.kind == ZERO) return errno = ERANGE, __soft_normalise(order < 0, least - precision + 128, WIDE(0, 1));
    if (x.kind == INFINITE) x.exponent = 2 - least;
    int shrinks = (order < 0) != x.is_negative;
    int exponent = x.exponent - (shrinks && is_zero(doubled(x.significand)));
    wide size = halved(x.significand);
    wide step = __wide_left(WIDE(0, 1), (exponent < least ? least : exponent) - x.exponent + 127 - precision);
    x = __soft_normalise(x.is_negative, x.exponent + 1, shrinks ? minus(size, step) : plus(size, step));
    if (x.kind == ZERO || x.exponent < least || x.exponent > 1 - least) errno = ERANGE;
    return x;
}

/* A signed number in 64-bit digits, the least significant first, long enough for any x * y + z. */
enum { DIGITS = 14, PRODUCT_PLACE = 320 };

static void accumulate(half total[DIGITS], wide value, int place, int is_negative) {
    half carry = is_negative;
    for (int i = 0; i < DIGITS; i++) {
        int shift = 64 * i - place;
        half digit = (shift < 0 ? __wide_left(value, -shift) : __wide_right(value, shift)).low ^ -(half)is_negative;
        wide sum = plus(WIDE(0, total[i]), plus(WIDE(0, digit), WIDE(0, carry)));
        total[i] = sum.low, carry = sum.high;
    }
}

static struct real multiply_add(struct real x, struct real y, struct real z) {
    if (x.kind != FINITE || y.kind != FINITE || z.kind != FINITE) return __soft_add(__soft_multiply(x, y), z);
    /* Where one term is too small to do more than tip the rounding, its exact place does not matter. */
    int lowest = x.exponent + y.exponent - 254 - PRODUCT_PLACE, place = z.exponent - 127 - lowest;
    if (place > 2 * PRODUCT_PLACE) lowest += place - 2 * PRODUCT_PLACE, place = 2 * PRODUCT_PLACE;
    half a[] = {x.significand.low, x.significand.high}, b[] = {y.significand.low, y.significand.high}, total[DIGITS];
    int is_negative = x.is_negative != y.is_negative, top = DIGITS - 1;
    /* If the total is below zero, it is added up again with the signs turned. */
    for (int turned = 0; turned < 2; turned++) {
        __builtin_memset(total, 0, sizeof total);
        for (int i = 0; i < 4; i++)
            accumulate(total, __wide_product(a[i / 2], b[i % 2]), PRODUCT_PLACE + 64 * (i / 2 + i % 2), turned);
        accumulate(total, z.significand, place < 0 ? 0 : place, z.is_negative != is_negative);
        if (!total[top]) break;
        is_negative = !is_negative;
    }
    while (top > 1 && !total[top]) top--;
    if (!total[top]) return __soft_add(z, negated(z));
    struct real sum = __soft_normalise(is_negative, lowest + 64 * top + 63, WIDE(total[top], total[top - 1]));
    int zeros = __builtin_clzll(total[top]);
    wide next = __wide_left(WIDE(0, top > 1 ? total[top - 2] : 0), zeros);
    sum.significand.low |= next.high | (next.low != 0);
    for (int i = 0; i < top - 2; i++) sum.significand.low |= total[i] != 0;
    return sum;
}

#define EXACT(T, S, P) \
    T scalbln##S(T x, long power) { \
        T result = PACK(T, times_power_of_two(UNPACK(x), power)); \
        if (result != x && (isinf(result) || result == 0)) errno = ERANGE; \
        return result; \
    } \
    T scalbn##S(T x, int power) { return scalbln##S(x, power); } \
    T ldexp##S(T x, int power) { return scalbln##S(x, power); } \
    T frexp##S(T x, int *power) { \
        struct real parts = UNPACK(x); \
        *power = parts.kind == FINITE ? parts.exponent + 1 : 0; \
        return PACK(T, times_power_of_two(parts, -*power)); \
    } \
    int ilogb##S(T x) { \
        struct real parts = UNPACK(x); \
        return parts.kind == FINITE ? parts.exponent : (outside_domain(), isinf(x) ? INT_MAX : FP_ILOGB0); \
    } \
    T logb##S(T x) { return x == 0 ? -1 / (x * x) : isfinite(x) ? ilogb##S(x) : x * x; } \
    T fmod##S(T x, T y) { return PACK(T, remainder_of(UNPACK(x), UNPACK(y), NULL)); } \
    T remquo##S(T x, T y, int *quotient) { return PACK(T, remainder_of(UNPACK(x), UNPACK(y), quotient)); } \
    T remainder##S(T x, T y) { return remquo##S(x, y, &(int){0}); } \
    T nextafter##S(T x, T y) { return PACK(T, neighbour(UNPACK(x), UNPACK(y), P##_MANT_DIG, P##_MIN_EXP - 1)); } \
    T nexttoward##S(T x, long double y) { \
        return PACK(T, neighbour(UNPACK(x), UNPACK(y), P##_MANT_DIG, P##_MIN_EXP - 1)); \
    } \
    T fma##S(T x, T y, T z) { return PACK(T, multiply_add(UNPACK(x), UNPACK(y), UNPACK(z))); }

FOR_EACH_TYPE(EXACT)
