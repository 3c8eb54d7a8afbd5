/* `float` and `double` in software, with IEEE 754's rounding modes and exception flags. A `float` operation is done
   as a `double` and rounded again, which gives the same result since 53 bits are more than twice 24. The compiler
   calls quick.S, which comes here for what is unusual. */
#include <fenv.h>

typedef unsigned long bits;

/* A finite number that is not zero is significand * 2^(exponent - TOP), and bit TOP is the highest that is set. */
enum { TOP = 62 };
struct parts {
    long exponent;
    bits significand;
};

/* A format is known by the bits of its fraction. */
enum format { SINGLE = 23, DOUBLE = 52 };
#define BIAS(format) ((format) == SINGLE ? 127L : 1023L)
#define INFINITE(format) ((bits)(2 * BIAS(format) + 1) << (format))
#define SIGN_SHIFT(format) ((format) == SINGLE ? 31 : 63)
#define SIGN (1ul << 63)
#define QUIET (1ul << (DOUBLE - 1))
#define INLINE static inline __attribute__((always_inline))
#define SHARED static __attribute__((noinline))
#define UNLIKELY(condition) __builtin_expect(condition, 0)

fenv_t __floating_environment;
fenv_t __get_environment(void) { return __floating_environment; }
void __set_environment(fenv_t environment) { __floating_environment = environment; }

union twice { double value; bits bits; };
union single { float value; unsigned bits; };
INLINE bits bits_of(double value) { return (union twice){value}.bits; }
INLINE double as_double(bits bits) { return (union twice){.bits = bits}.value; }
INLINE float as_single(bits bits) { return (union single){.bits = bits}.value; }
INLINE bits magnitude(bits number) { return number << 1 >> 1; }
INLINE int is_nan(bits number) { return number << 1 > INFINITE(DOUBLE) << 1; }
INLINE int is_special(bits number) { return magnitude(number) - 1 >= INFINITE(DOUBLE) - 1; }
INLINE int rounding_mode(void) { return __floating_environment & FE_TOWARDZERO; }

static double invalid(void) {
    __floating_environment |= FE_INVALID;
    return as_double(INFINITE(DOUBLE) | QUIET);
}

/* The first of the two that is a NaN, made quiet. */
static double either_nan(bits left, bits right) {
    if ((is_nan(left) && !(left & QUIET)) || (is_nan(right) && !(right & QUIET))) invalid();
    return as_double((is_nan(left) ? left : right) | QUIET);
}

/* Sets the lowest bit if any set bit is lost. */
INLINE bits shift_right_with_trace(bits value, long count) {
    if (count > 63) return value != 0;
    bits kept = value >> count;
    return kept << count != value ? kept | 1 : kept;
}

/* The significand is not zero, and not above bit TOP. */
INLINE struct parts normalise(long exponent, bits significand) {
#define STEP(count) if (significand >> (TOP + 1 - count) == 0) significand <<= count, exponent -= count;
    if (UNLIKELY(significand >> (TOP - 1) == 0)) {
        if (significand >> (TOP - 7) == 0) { STEP(32) STEP(16) STEP(8) }
        STEP(4) STEP(2)
    }
    STEP(1)
    return (struct parts){exponent, significand};
}

INLINE struct parts unpack(bits number, enum format format) {
    long biased = number >> format & (2 * BIAS(format) + 1);
    bits fraction = number << (64 - format) >> (64 - TOP);
    if (UNLIKELY(!biased)) return normalise(1 - BIAS(format), fraction);
    return (struct parts){biased - BIAS(format), fraction | 1ul << TOP};
}

INLINE bits pack(bits is_negative, struct parts number, enum format format) {
    long biased = number.exponent + BIAS(format), flags = FE_INEXACT;
    if (UNLIKELY(biased <= 0))
        number.significand = shift_right_with_trace(number.significand, 1 - biased), biased = 1, flags |= FE_UNDERFLOW;
    bits kept = number.significand >> (TOP - format), dropped = number.significand << (64 - TOP + format);
    int outwards = is_negative ? FE_DOWNWARD : FE_UPWARD;
    if (dropped) {
        __floating_environment |= flags;
        if (rounding_mode() == FE_TONEAREST ? (dropped | (kept & 1)) > SIGN : rounding_mode() == outwards) kept++;
    }
    /* The leading one adds one to the exponent, and so does a carry from rounding. */
    bits result = ((bits)(biased - 1) << format) + kept;
    if (UNLIKELY(result >= INFINITE(format))) {
        __floating_environment |= FE_OVERFLOW | FE_INEXACT;
        result = INFINITE(format) - (rounding_mode() != FE_TONEAREST && rounding_mode() != outwards);
    }
    return is_negative << SIGN_SHIFT(format) | result;
}

SHARED double finish(bits is_negative, long exponent, bits significand) {
    return as_double(pack(is_negative, normalise(exponent, significand), DOUBLE));
}

SHARED double sum(bits left, bits right) {
    bits larger = left, smaller = right;
    if (magnitude(left) < magnitude(right)) larger = right, smaller = left;
    if (is_nan(larger)) return either_nan(left, right);
    if ((left ^ right) == SIGN)
        return magnitude(left) == INFINITE(DOUBLE) ? invalid() : as_double(rounding_mode() == FE_DOWNWARD ? SIGN : 0);
    if (magnitude(larger) == INFINITE(DOUBLE) || !magnitude(smaller)) return as_double(larger);
    struct parts a = unpack(larger, DOUBLE), b = unpack(smaller, DOUBLE);
    bits added = shift_right_with_trace(b.significand, 1 + a.exponent - b.exponent);
    return finish(larger >> 63, a.exponent + 1, (a.significand >> 1) + ((left ^ right) >> 63 ? -added : added));
}

double __adddf3(double left, double right) { return sum(bits_of(left), bits_of(right)); }
double __subdf3(double left, double right) { return sum(bits_of(left), bits_of(right) ^ SIGN); }

INLINE bits product(bits left, bits right) {
    bits low, high;
    __asm__("mulq %2, %3, %%248\n\taddq 0, %%248, %0\n\taddq 0, %%249, %1" : "=r"(low), "=r"(high) : "r"(left), "r"(right));
    return low ? high | 1 : high;
}

double __muldf3(double first, double second) {
    bits left = bits_of(first), right = bits_of(second), sign = (left ^ right) & SIGN;
    if (is_special(left) || is_special(right)) {
        if (is_nan(left) || is_nan(right)) return either_nan(left, right);
        if (magnitude(left) != INFINITE(DOUBLE) && magnitude(right) != INFINITE(DOUBLE)) return as_double(sign);
        return magnitude(left) && magnitude(right) ? as_double(sign | INFINITE(DOUBLE)) : invalid();
    }
    struct parts a = unpack(left, DOUBLE), b = unpack(right, DOUBLE);
    return finish(sign >> 63, a.exponent + b.exponent + 1, product(a.significand, b.significand << 1));
}

/* (dividend << shift) / divisor, which fits 64 bits. */
INLINE bits quotient(bits dividend, long shift, bits divisor, bits *remainder) {
    bits result;
    __asm__("addq 0, %2, %%252\n\taddq 0, %3, %%253\n\tdivq %4, %%252, %%248\n\taddq 0, %%248, %0\n\taddq 0, %%250, %1"
            : "=r"(result), "=r"(*remainder)
            : "r"(dividend << shift), "r"(dividend >> (64 - shift)), "r"(divisor));
    return result;
}

double __divdf3(double dividend, double divisor) {
    bits left = bits_of(dividend), right = bits_of(divisor), sign = (left ^ right) & SIGN, remainder;
    if (is_special(left) || is_special(right)) {
        if (is_nan(left) || is_nan(right)) return either_nan(left, right);
        if (magnitude(left) == magnitude(right)) return invalid();
        if (!is_special(left) && !magnitude(right)) __floating_environment |= FE_DIVBYZERO;
        return as_double(magnitude(left) > magnitude(right) ? sign | INFINITE(DOUBLE) : sign);
    }
    struct parts a = unpack(left, DOUBLE), b = unpack(right, DOUBLE);
    bits whole = quotient(a.significand, TOP, b.significand, &remainder);
    return finish(sign >> 63, a.exponent - b.exponent, whole | (remainder != 0));
}

/* Newton's method on integers comes down to the root from above. */
double __root(double value) {
    bits number = bits_of(value), root = SIGN - 1, other, remainder;
    if (is_nan(number)) return either_nan(number, number);
    if (!magnitude(number) || number == INFINITE(DOUBLE)) return value;
    if (number >> 63) return invalid();
    struct parts square = unpack(number, DOUBLE);
    while ((other = quotient(square.significand, TOP + (square.exponent & 1), root, &remainder)) < root)
        root = (root + other) / 2;
    return finish(0, square.exponent >> 1, root | (other != root || remainder));
}

/* Negative, zero or positive as `left` is less, equal or greater; 1 if they are unordered. */
INLINE int order(bits left, bits right, int objects_to_quiet_nan) {
    if (UNLIKELY(is_nan(left) || is_nan(right))) return objects_to_quiet_nan ? invalid() : either_nan(left, right), 1;
    long a = left >> 63 ? -magnitude(left) : left, b = right >> 63 ? -magnitude(right) : right;
    return a < b ? -1 : a != b;
}

int __eqdf2(double left, double right) { return order(bits_of(left), bits_of(right), 0); }
int __ltdf2(double left, double right) { return order(bits_of(left), bits_of(right), 1); }
int __ledf2(double left, double right) { return order(bits_of(left), bits_of(right), 1); }
long __unordered_quietly(double left, double right) { return __eqdf2(left, right); }
long __unordered_with_signal(double left, double right) { return __ltdf2(left, right); }
int __unorddf2(double left, double right) { return is_nan(bits_of(left)) || is_nan(bits_of(right)); }

double __extendsfdf2(float value) {
    bits number = (union single){value}.bits, sign = number >> 31 << 63, size = number & 0x7fffffff;
    bits widened = sign | INFINITE(DOUBLE) | size << (DOUBLE - SINGLE);
    if (size >= INFINITE(SINGLE)) return is_nan(widened) ? either_nan(widened, widened) : as_double(widened);
    return as_double(size ? pack(sign >> 63, unpack(number, SINGLE), DOUBLE) : sign);
}

float __truncdfsf2(double value) {
    bits number = bits_of(value), sign = number >> 63 << 31;
    if (is_nan(number)) number = bits_of(either_nan(number, number));
    if (is_special(number)) return as_single(sign | (number >> (DOUBLE - SINGLE) & 0x7fffffff));
    return as_single(pack(number >> 63, unpack(number, DOUBLE), SINGLE));
}

/* What C leaves undefined, a value that does not fit, gives the nearest that does. */
INLINE bits cut(double value, bits most, bits most_negative) {
    bits number = bits_of(value), limit = number >> 63 ? most_negative : most;
    long exponent = (long)(magnitude(number) >> DOUBLE) - BIAS(DOUBLE);
    if (exponent < 0) return 0;
    bits whole = (number << (63 - DOUBLE) | SIGN) >> ((63 - exponent) & 63);
    if (exponent > 63 || whole > limit) invalid(), whole = limit;
    return number >> 63 ? -whole : whole;
}

long __fixdfdi(double value) { return cut(value, SIGN - 1, SIGN); }
bits __fixunsdfdi(double value) { return cut(value, -1ul, 0); }

INLINE bits from_integer(bits is_negative, bits size, enum format format) {
    if (!size) return 0;
    return pack(is_negative, normalise(TOP + (size >> 63), shift_right_with_trace(size, size >> 63)), format);
}

double __floatdidf(long value) { return as_double(from_integer(value < 0, value < 0 ? -(bits)value : value, DOUBLE)); }
double __floatundidf(bits value) { return as_double(from_integer(0, value, DOUBLE)); }
float __floatdisf(long value) { return as_single(from_integer(value < 0, value < 0 ? -(bits)value : value, SINGLE)); }
float __floatundisf(bits value) { return as_single(from_integer(0, value, SINGLE)); }

/* Converts by calls, since the optimiser may narrow `(float)((double)a + b)` back to the routine being defined. */
#define WIDE(value) __extendsfdf2(value)
float __addsf3(float left, float right) { return __truncdfsf2(WIDE(left) + WIDE(right)); }
float __subsf3(float left, float right) { return __truncdfsf2(WIDE(left) - WIDE(right)); }
float __mulsf3(float left, float right) { return __truncdfsf2(WIDE(left) * WIDE(right)); }
float __divsf3(float left, float right) { return __truncdfsf2(WIDE(left) / WIDE(right)); }
float __rootf(float value) { return __truncdfsf2(__root(WIDE(value))); }
int __eqsf2(float left, float right) { return __eqdf2(WIDE(left), WIDE(right)); }
int __ltsf2(float left, float right) { return __ltdf2(WIDE(left), WIDE(right)); }
int __lesf2(float left, float right) { return __ledf2(WIDE(left), WIDE(right)); }
int __unordsf2(float left, float right) { return __unorddf2(WIDE(left), WIDE(right)); }
long __fixsfdi(float value) { return __fixdfdi(WIDE(value)); }
bits __fixunssfdi(float value) { return __fixunsdfdi(WIDE(value)); }
