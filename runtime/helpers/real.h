/* Floating-point numbers of any format, taken apart into one form and put together again with IEEE rounding.

   The processor's own `double` arithmetic is asked which way to round, so the current rounding mode is honoured and
   the exception flags are raised without any knowledge of its registers. */

#include "wide.h"

/* A format is known by its precision, with the leading one. */
enum format { SINGLE = 24, DOUBLE = 53, EXTENDED = 64, QUAD = 113 };

#ifdef __SIZEOF_FLOAT128__
#define QUAD_TYPE _Float128
#elif __LDBL_MANT_DIG__ == 113
#define QUAD_TYPE long double
#endif

#define FORMAT_OF(T) _Generic((T)0, float: SINGLE, double: DOUBLE, long double: __LDBL_MANT_DIG__, default: QUAD)

enum kind { ZERO, FINITE, INFINITE, NOT_A_NUMBER };

/* A finite value is significand * 2^(exponent - 127), with the top bit set. The lowest bit is also set if any bit
   below it would be. A NaN keeps its payload under the top bit. */
struct real {
    enum kind kind;
    int is_negative;
    int exponent;
    wide significand;
};

#define QUIET_BIT (1ull << 62)
#define ZERO_WITH_SIGN(is_negative) ((struct real){ZERO, is_negative, 0, WIDE(0, 0)})
#define INFINITY_WITH_SIGN(is_negative) ((struct real){INFINITE, is_negative, 0, WIDE(TOP_BIT, 0)})

struct real __soft_normalise(int is_negative, int exponent, wide significand);
struct real __soft_unpack(const void *number, enum format format);
/* Returns `number`. */
void *__soft_pack(void *number, enum format format, struct real value);
/* Whether a magnitude is rounded up, given its last kept digit and how the part that is dropped, which is not zero,
   compares with a half: -1, 0 or 1. */
int __soft_rounds_away(int is_negative, int is_odd, int against_half);
/* Cuts off the fraction. What C leaves undefined, a value that does not fit, gives the nearest that does. */
wide __soft_to_integer(struct real value, int bits, int is_signed);

struct real __soft_add(struct real left, struct real right);
struct real __soft_multiply(struct real left, struct real right);
struct real __soft_divide(struct real left, struct real right);
struct real __soft_root(struct real value);
/* -1, 0 or 1, or else `unordered`. An ordering, unlike a test of equality, objects even to a quiet NaN. */
int __soft_compare(struct real left, struct real right, int unordered, int is_ordering);

#define UNPACK(variable) __soft_unpack(&(variable), FORMAT_OF(__typeof__(variable)))
#define PACK(T, value) (*(T *)__soft_pack((T[1]){0}, FORMAT_OF(T), value))

static inline double hardware_quotient(double dividend, double divisor) {
    volatile double left = dividend, right = divisor, quotient = left / right;
    return quotient;
}

static inline struct real invalid(void) {
    int is_negative = __builtin_signbit(hardware_quotient(0, 0)) != 0;
    return (struct real){NOT_A_NUMBER, is_negative, 0, WIDE(TOP_BIT | QUIET_BIT, 0)};
}

static inline struct real quietened(struct real nan) {
    if (!(nan.significand.high & QUIET_BIT)) invalid();
    nan.significand.high |= QUIET_BIT;
    return nan;
}

static inline struct real negated(struct real value) {
    value.is_negative ^= value.kind != NOT_A_NUMBER;
    return value;
}

static inline struct real from_unsigned(half value) { return __soft_normalise(0, 127, WIDE(0, value)); }

static inline struct real from_signed(long long value) {
    return __soft_normalise(value < 0, 127, WIDE(0, value < 0 ? -(half)value : (half)value));
}
