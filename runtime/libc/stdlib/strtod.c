/* Text to floating point, correctly rounded. */

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <stdlib.h>

#include "decimal.h"

/* An exponent of this size is out of range in every format. */
enum { FAR = 1 << 20 };

/* Moves past a word in lower case, if it is there in any case. */
static int skip(const char **text, const char *word) {
    const char *next = *text;
    for (; *word; word++)
        if ((*next++ | 32) != *word) return 0;
    *text = next;
    return 1;
}

static int digit_at(const char *text, int base) {
    unsigned digit = *text - '0', letter = (*text | 32) - 'a';
    return digit < 10 ? (int)digit : base == 16 && letter < 6 ? (int)letter + 10 : -1;
}

static int starts_number(const char *text, int base) { return digit_at(text + (*text == '.'), base) >= 0; }

/* Adds the exponent that follows, if any, to `power`. */
static int add_exponent(const char **text, const char *marker, long long power) {
    const char *next = *text;
    if (skip(&next, marker)) {
        int is_negative = *next == '-';
        long long size = 0;
        for (next += is_negative || *next == '+'; digit_at(next, 10) >= 0; *text = ++next)
            if (size < 1ll << 50) size = 10 * size + digit_at(next, 10);
        power += is_negative ? -size : size;
    }
    return power < -FAR ? -FAR : power > FAR ? FAR : power;
}

static struct real read_hexadecimal(const char **text) {
    wide bits = WIDE(0, 0);
    long long exponent = 127;
    for (int after_point = 0, digit;; ++*text) {
        if (**text == '.' && !after_point++) continue;
        if ((digit = digit_at(*text, 16)) < 0) break;
        if (bits.high >> 60) bits.low |= digit != 0, exponent += 4;
        else bits = plus(__wide_left(bits, 4), WIDE(0, digit));
        exponent -= 4 * after_point;
    }
    return __soft_normalise(0, add_exponent(text, "p", exponent), bits);
}

/* number * 10^power, where the number has `count` digits. It is scaled to have 120 to 128 bits before the point. */
static struct real to_binary(struct decimal *number, int count, int power, int is_inexact) {
    int size = count + power;
    if (size > LDBL_MAX_10_EXP + 1 || size < LDBL_MIN_10_EXP - LDBL_DIG - 5)
        return __soft_normalise(0, size > 0 ? FAR : -FAR, WIDE(TOP_BIT, 1));
    int shift = 126 - (size * 217706 >> 16); /* the ratio is just over log2(10) */
    char digits[LIMB_DIGITS * (sizeof number->limbs / sizeof *number->limbs)];
    power += __decimal_scale(number, shift);
    count = __decimal_digits(number, digits);
    wide whole = WIDE(0, 0);
    for (int i = 0; i < count + power; i++)
        whole = plus(doubled(plus(doubled(doubled(whole)), whole)), WIDE(0, i < count ? digits[i] : 0));
    for (int i = count + power; i < count; i++) is_inexact |= digits[i];
    whole.low |= is_inexact != 0;
    return __soft_normalise(0, 127 - shift, whole);
}

static struct real read_decimal(const char **text) {
    struct decimal number;
    long long power = 0;
    int count = 0, is_inexact = 0;
    unsigned group = 0, factor = 1;
    number.count = 0;
    for (int after_point = 0, digit;; ++*text) {
        if (**text == '.' && !after_point++) continue;
        if ((digit = digit_at(*text, 10)) < 0) break;
        power -= after_point;
        if (count == MOST_DIGITS) power++, is_inexact |= digit;
        else if (count || digit) count++, group = 10 * group + digit, factor *= 10;
        if (factor == LIMB) __decimal_multiply_add(&number, factor, group), group = 0, factor = 1;
    }
    __decimal_multiply_add(&number, factor, group);
    power = add_exponent(text, "e", power);
    return count ? to_binary(&number, count, power, is_inexact) : ZERO_WITH_SIGN(0);
}

static struct real read_nan(const char **text) {
    if (**text == '(') {
        const char *next = *text + 1;
        while (isalnum((unsigned char)*next) || *next == '_') next++;
        if (*next == ')') *text = next + 1;
    }
    return (struct real){NOT_A_NUMBER, 0, 0, WIDE(TOP_BIT | QUIET_BIT, 0)};
}

static void *convert(void *number, enum format format, const char *start, char **end) {
    const char *text = start;
    while (isspace((unsigned char)*text)) text++;
    int is_negative = *text == '-';
    text += is_negative || *text == '+';
    struct real value = ZERO_WITH_SIGN(0);
    int is_hexadecimal = *text == '0' && (text[1] | 32) == 'x' && starts_number(text + 2, 16);
    if (is_hexadecimal) text += 2, value = read_hexadecimal(&text);
    else if (starts_number(text, 10)) value = read_decimal(&text);
    else if (skip(&text, "infinity") || skip(&text, "inf")) value = INFINITY_WITH_SIGN(0);
    else if (skip(&text, "nan")) value = read_nan(&text);
    else text = start, is_negative = 0;
    if (end) *end = (char *)text;
    value.is_negative = is_negative;

    struct real stored = __soft_unpack(__soft_pack(number, format, value), format);
    int least = (format == SINGLE ? FLT_MIN_EXP : format == DOUBLE ? DBL_MIN_EXP : LDBL_MIN_EXP) - 1;
    int is_exact = stored.exponent == value.exponent && is_zero(minus(stored.significand, value.significand));
    if (stored.kind != value.kind || value.exponent > 1 - least || (stored.exponent < least && !is_exact))
        errno = ERANGE;
    return number;
}

float strtof(const char *text, char **end) { return *(float *)convert(&(float){0}, SINGLE, text, end); }
double strtod(const char *text, char **end) { return *(double *)convert(&(double){0}, DOUBLE, text, end); }

long double strtold(const char *text, char **end) {
    return *(long double *)convert(&(long double){0}, LDBL_MANT_DIG, text, end);
}

double atof(const char *text) { return strtod(text, NULL); }
