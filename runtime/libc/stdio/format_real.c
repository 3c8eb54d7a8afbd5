/* printf's formats for floating point. A number is expanded to all its decimal digits, so rounding is exact. */

#include <string.h>

#include "../stdlib/decimal.h"
#include "format.h"

/* The value 0.DIGITS times the base to the power `point`. Digits are numbers here, not characters. */
struct digits {
    char *digits;
    int count, point, base, is_negative;
};

static void drop_trailing_zeros(struct digits *number) {
    while (number->count && !number->digits[number->count - 1]) number->count--;
}

/* There is room for a carry before the first digit. */
static void round_to(struct digits *number, long long wanted) {
    drop_trailing_zeros(number);
    if (wanted >= number->count) return;
    int count = wanted, first = count < 0 ? 0 : number->digits[count], half = number->base / 2;
    int against_half = first < half ? -1 : first > half || count + 1 < number->count;
    int carry = __soft_rounds_away(number->is_negative, count > 0 && number->digits[count - 1] & 1, against_half);
    if (count < 0) number->point -= count, count = 0;
    while (carry && count && number->digits[count - 1] == number->base - 1) count--;
    if (carry && !count) *--number->digits = 0, count++, number->point++;
    if (carry) number->digits[count - 1]++;
    number->count = count;
    drop_trailing_zeros(number);
}

static void emit_digits(struct sink *sink, const struct digits *number, int first, int count, int is_upper) {
    const char *letters = is_upper ? "0123456789ABCDEF" : "0123456789abcdef";
    for (; count--; first += first < number->count)
        __emit(sink, letters + (first >= 0 && first < number->count ? number->digits[first] : 0), 1);
}

/* Puts the point after `whole` digits. */
static void emit_number(struct sink *sink, const struct field *field, const char *prefix, const struct digits *number,
                        int whole, const char *suffix) {
    int before = whole > 1 ? whole : 1, has_point = field->precision || field->is_alternate;
    long after = __start_field(sink, field, prefix, (size_t)before + has_point + field->precision + strlen(suffix));
    emit_digits(sink, number, whole - before, before, field->letter == 'A');
    __emit(sink, ".", has_point);
    emit_digits(sink, number, whole, field->precision, field->letter == 'A');
    __emit(sink, suffix, strlen(suffix));
    __emit_repeated(sink, ' ', after);
}

static void emit_with_exponent(struct sink *sink, const struct field *field, const char *prefix,
                               const struct digits *number, int exponent) {
    char room[12], *end = room + sizeof room - 1;
    char *suffix = __digits_before(end, exponent < 0 ? -exponent : exponent, 10, 0);
    *end = 0;
    while (end - suffix < (number->base == 10 ? 2 : 1)) *--suffix = '0';
    *--suffix = exponent < 0 ? '-' : '+';
    *--suffix = (number->base == 10 ? 'E' : 'P') | (field->letter & 32);
    emit_number(sink, field, prefix, number, 1, suffix);
}

static void format_hexadecimal(struct sink *sink, struct field field, const char *sign, struct real value) {
    char digits[34], prefix[] = {*sign, '0', field.letter == 'a' ? 'x' : 'X', 0};
    struct digits number = {digits + 1, 33, 1, 16, value.is_negative};
    wide rest = doubled(value.significand);
    number.digits[0] = value.kind != ZERO;
    for (int i = 1; i < number.count; i++, rest = __wide_left(rest, 4)) number.digits[i] = rest.high >> 60;
    round_to(&number, field.precision < 0 ? number.count : field.precision + 1ll);
    if (field.precision < 0) field.precision = number.count ? number.count - 1 : 0;
    emit_with_exponent(sink, &field, prefix + !*sign, &number, value.exponent);
}

static void format_decimal(struct sink *sink, struct field field, const char *sign, struct real value) {
    struct decimal exact;
    char digits[1 + MOST_DIGITS], style = field.letter | 32;
    int exponent = value.exponent - 127;
    for (; value.kind == FINITE && !(value.significand.low & 0xff); exponent += 8)
        value.significand = __wide_right(value.significand, 8);
    exact.count = 0;
    for (int shift = 112; shift >= 0; shift -= 16)
        __decimal_multiply_add(&exact, 1 << 16, __wide_right(value.significand, shift).low & 0xffff);
    int power = __decimal_scale(&exact, exponent), count = __decimal_digits(&exact, digits + 1);
    struct digits number = {digits + 1, count, count ? count + power : 1, 10, value.is_negative};

    if (field.precision < 0) field.precision = 6;
    if (style == 'g' && field.precision) field.precision--;
    round_to(&number, (long long)field.precision + (style == 'f' ? number.point : 1));
    if (style == 'g') {
        style = number.point > -4 && number.point - 1 <= field.precision ? 'f' : 'e';
        if (!field.is_alternate) field.precision = number.count - 1;
        if (style == 'f') field.precision -= number.point - 1;
        if (field.precision < 0) field.precision = 0;
    }
    if (style == 'f') emit_number(sink, &field, sign, &number, number.point, "");
    else emit_with_exponent(sink, &field, sign, &number, number.point - 1);
}

void __format_real(struct sink *sink, struct field field, const void *number, int precision) {
    struct real value = __soft_unpack(number, precision);
    const char *sign = value.is_negative ? "-" : field.plus;
    if (value.kind >= INFINITE) {
        field.pads_with_zeros = 0;
        long after = __start_field(sink, &field, sign, 3);
        __emit(sink, &(field.letter & 32 ? "infnan" : "INFNAN")[value.kind == INFINITE ? 0 : 3], 3);
        __emit_repeated(sink, ' ', after);
    } else {
        ((field.letter | 32) == 'a' ? format_hexadecimal : format_decimal)(sink, field, sign, value);
    }
}
