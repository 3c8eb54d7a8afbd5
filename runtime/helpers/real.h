/* Floating-point numbers of any format, taken apart into one form and put together again with IEEE rounding.

   The processor's own `double` arithmetic is asked which way to round, so the current rounding mode is honoured and
   the exception flags are raised without any knowledge of its registers. */

#include "wide.h"

struct format {
    int precision; /* with the leading one */
    int exponent_bits;
    int stores_leading_one;
};

#define SINGLE ((struct format){24, 8, 0})
#define DOUBLE ((struct format){53, 11, 0})
#define EXTENDED ((struct format){64, 15, 1})
#define QUAD ((struct format){113, 15, 0})

enum kind { ZERO, FINITE, INFINITE, NOT_A_NUMBER };

/* A finite value is significand * 2^(exponent - 127), with the top bit set. The lowest bit is also set if any bit
   below it would be. A NaN keeps its payload under the top bit. */
struct real {
    enum kind kind;
    int is_negative;
    int exponent;
    wide significand;
};

#define TOP_BIT ((wide)1 << 127)
#define QUIET_BIT ((wide)1 << 126)

union bits {
    wide all;
    float single;
    double twice;
    long double extended;
    _Float128 quad;
};

static inline double hardware_quotient(double dividend, double divisor) {
    volatile double left = dividend, right = divisor, quotient = left / right;
    return quotient;
}

static inline struct real invalid(void) {
    return (struct real){NOT_A_NUMBER, __builtin_signbit(hardware_quotient(0, 0)) != 0, 0, TOP_BIT | QUIET_BIT};
}

static inline struct real quietened(struct real nan) {
    if (!(nan.significand & QUIET_BIT)) invalid();
    nan.significand |= QUIET_BIT;
    return nan;
}

static inline wide shift_keeping_trace(wide value, int count) {
    if (count > 127) return value != 0;
    return value >> count | ((value & (((wide)1 << count) - 1)) != 0);
}

static inline struct real normalised(int is_negative, int exponent, wide significand) {
    if (!significand) return (struct real){ZERO, is_negative, 0, 0};
    int zeros = leading_zeros(significand);
    return (struct real){FINITE, is_negative, exponent - zeros, significand << zeros};
}

static inline struct real unpack(wide bits, struct format format) {
    int width = format.precision - !format.stores_leading_one, most = (1 << format.exponent_bits) - 1;
    int biased = (int)(bits >> width) & most, is_negative = (int)(bits >> (width + format.exponent_bits)) & 1;
    wide fraction = bits << (128 - format.precision) & ~TOP_BIT;
    if (biased == most) return (struct real){fraction ? NOT_A_NUMBER : INFINITE, is_negative, 0, TOP_BIT | fraction};
    return normalised(is_negative, (biased ? biased : 1) - most / 2, biased ? TOP_BIT | fraction : fraction);
}

/* Whether a number's magnitude is rounded up, given its last kept bit and its dropped bits, which are not all zero. */
static inline int rounds_away(int is_negative, int is_odd, wide dropped) {
    double sign = is_negative ? -1 : 1, fraction = dropped < TOP_BIT ? 0.25 : dropped == TOP_BIT ? 0.5 : 0.75;
    volatile double whole = sign * (0x1p52 + is_odd), sum = whole + sign * fraction;
    return sum != whole;
}

static inline wide pack(struct real value, struct format format) {
    int precision = format.precision, most = (1 << format.exponent_bits) - 1, biased = most;
    wide one = (wide)1 << (precision - 1), kept = one;
    if (value.kind == ZERO) {
        biased = 0, kept = 0;
    } else if (value.kind == NOT_A_NUMBER) {
        kept = quietened(value).significand >> (128 - precision);
    } else if (value.kind == FINITE) {
        biased = value.exponent + most / 2;
        wide significand = biased > 0 ? value.significand : shift_keeping_trace(value.significand, 1 - biased);
        wide dropped = significand << precision;
        kept = significand >> (128 - precision);
        if (dropped) kept += rounds_away(value.is_negative, (int)kept & 1, dropped);
        if (biased <= 0) {
            biased = kept >= one;
            if (dropped && !biased) hardware_quotient(0x1p-1000, 0x1p1000);
        } else if (kept >> precision) {
            biased++, kept >>= 1;
        }
        if (biased >= most) {
            int stays_finite = !__builtin_isinf(hardware_quotient(value.is_negative ? -0x1p1000 : 0x1p1000, 0x1p-1000));
            biased = most - stays_finite, kept = stays_finite ? 2 * one - 1 : one;
        }
    }
    wide head = (wide)(value.is_negative << format.exponent_bits | biased);
    return format.stores_leading_one ? head << precision | kept : head << (precision - 1) | (kept & (one - 1));
}

static inline struct real from_single(float value) { return unpack((union bits){.single = value}.all, SINGLE); }
static inline struct real from_double(double value) { return unpack((union bits){.twice = value}.all, DOUBLE); }
static inline struct real from_extended(long double value) {
    return unpack((union bits){.extended = value}.all, EXTENDED);
}
static inline struct real from_quad(_Float128 value) { return unpack((union bits){.quad = value}.all, QUAD); }
static inline float to_single(struct real value) { return (union bits){pack(value, SINGLE)}.single; }
static inline double to_double(struct real value) { return (union bits){pack(value, DOUBLE)}.twice; }
static inline long double to_extended(struct real value) { return (union bits){pack(value, EXTENDED)}.extended; }
static inline _Float128 to_quad(struct real value) { return (union bits){pack(value, QUAD)}.quad; }
