/* Taking floating-point numbers apart and putting them together. */

#include "real.h"

static int exponent_bits(enum format format) { return format == SINGLE ? 8 : format == DOUBLE ? 11 : 15; }
/* Only x87's format stores the leading one. */
static int stored_bits(enum format format) { return format - (format != EXTENDED); }

/* Where the bytes of a number lie within a `wide` whose low bits it fills. */
static void *bytes_of(wide *bits, int size) {
    return (char *)bits + (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? sizeof *bits - size : 0);
}

static int size_of(enum format format) { return (1 + exponent_bits(format) + stored_bits(format)) / 8; }

static void copy(void *to, const void *from, int size) {
    for (int i = 0; i < size; i += 2) __builtin_memcpy((char *)to + i, (const char *)from + i, 2);
}

struct real __soft_normalise(int is_negative, int exponent, wide significand) {
    if (is_zero(significand)) return ZERO_WITH_SIGN(is_negative);
    int zeros = __builtin_clzll(significand.high ? significand.high : significand.low) + (significand.high ? 0 : 64);
    return (struct real){FINITE, is_negative, exponent - zeros, __wide_left(significand, zeros)};
}

struct real __soft_unpack(const void *number, enum format format) {
    wide bits = WIDE(0, 0);
    copy(bytes_of(&bits, size_of(format)), number, size_of(format));
    int head = __wide_right(bits, stored_bits(format)).low, most = (1 << exponent_bits(format)) - 1;
    int biased = head & most, is_negative = head > most;
    wide significand = __wide_left(bits, 128 - format);
    significand.high &= ~TOP_BIT;
    enum kind special = is_zero(significand) ? INFINITE : NOT_A_NUMBER;
    if (biased) significand.high |= TOP_BIT;
    if (biased == most) return (struct real){special, is_negative, 0, significand};
    return __soft_normalise(is_negative, (biased ? biased : 1) - most / 2, significand);
}

int __soft_rounds_away(int is_negative, int is_odd, int against_half) {
    double sign = is_negative ? -1 : 1;
    volatile double whole = sign * (0x1p52 + is_odd), sum = whole + sign * (0.5 + 0.25 * against_half);
    return sum != whole;
}

void *__soft_pack(void *number, enum format format, struct real value) {
    int most = (1 << exponent_bits(format)) - 1, biased = value.kind == ZERO ? 0 : most;
    wide one = __wide_left(WIDE(0, 1), format - 1), significand = value.significand;
    if (value.kind == NOT_A_NUMBER) significand = quietened(value).significand;
    if (value.kind == FINITE && (biased = value.exponent + most / 2) <= 0)
        significand = __wide_right_with_trace(significand, 1 - biased);
    wide kept = __wide_right(significand, 128 - format), dropped = __wide_left(significand, format);
    if (value.kind == FINITE) {
        int against_half = dropped.high >> 63 ? !is_zero(doubled(dropped)) : -1;
        if (!is_zero(dropped) && __soft_rounds_away(value.is_negative, kept.low & 1, against_half))
            kept = plus(kept, WIDE(0, 1));
        if (biased <= 0) {
            biased = !is_less(kept, one);
            if (!is_zero(dropped) && !biased) hardware_quotient(0x1p-1000, 0x1p1000);
        } else if (!is_less(kept, doubled(one))) {
            biased++, kept = one;
        }
        if (biased >= most) {
            int stays_finite = !__builtin_isinf(hardware_quotient(value.is_negative ? -0x1p1000 : 0x1p1000, 0x1p-1000));
            biased = most - stays_finite, kept = stays_finite ? minus(doubled(one), WIDE(0, 1)) : one;
        }
    }
    if (biased && format != EXTENDED) kept = minus(kept, one);
    wide bits = plus(__wide_left(WIDE(0, value.is_negative * (most + 1) | biased), stored_bits(format)), kept);
    copy(number, bytes_of(&bits, size_of(format)), size_of(format));
    return number;
}

wide __soft_to_integer(struct real value, int bits, int is_signed) {
    wide zero = WIDE(0, 0), largest = __wide_right(WIDE(-1, -1), 128 - bits + is_signed);
    wide limit = !value.is_negative ? largest : is_signed ? plus(largest, WIDE(0, 1)) : zero;
    if (value.kind == ZERO || (value.kind == FINITE && value.exponent < 0)) return zero;
    int may_fit = value.kind == FINITE && value.exponent < 128;
    wide whole = may_fit ? __wide_right(value.significand, 127 - value.exponent) : zero;
    if (!may_fit || is_less(limit, whole)) invalid(), whole = limit;
    return value.is_negative ? minus(zero, whole) : whole;
}
