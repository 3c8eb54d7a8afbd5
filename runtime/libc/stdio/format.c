/* printf's formats, apart from floating point. */

#include <errno.h>
#include <float.h>
#include <limits.h>
#include <string.h>

#include "conversion.h"
#include "format.h"
#include "stream.h"

void __emit(struct sink *sink, const char *text, size_t size) {
    sink->total += size;
    if (size > sink->room - sink->used && sink->stream) {
        sink->has_failed |= __put(sink->stream, sink->start, sink->used) < sink->used;
        sink->has_failed |= __put(sink->stream, text, size) < size;
        sink->used = 0;
        return;
    }
    if (size > sink->room - sink->used) size = sink->room - sink->used;
    memcpy(sink->start + sink->used, text, size);
    sink->used += size;
}

void __emit_repeated(struct sink *sink, char byte, long count) {
    while (count-- > 0) __emit(sink, &byte, 1);
}

long __start_field(struct sink *sink, const struct field *field, const char *prefix, size_t size) {
    size_t length = strlen(prefix);
    long padding = size + length < (size_t)field->width ? field->width - size - length : 0;
    if (!field->pads_right && !field->pads_with_zeros) __emit_repeated(sink, ' ', padding);
    __emit(sink, prefix, length);
    if (field->pads_right) return padding;
    if (field->pads_with_zeros) __emit_repeated(sink, '0', padding);
    return 0;
}

char *__digits_before(char *end, unsigned long long value, unsigned base, int is_upper) {
    const char *digits = is_upper ? "0123456789ABCDEF" : "0123456789abcdef";
    for (; value > UINT_MAX; value /= base) *--end = digits[value - value / base * base];
    for (unsigned rest = value; rest; rest /= base) *--end = digits[rest % base];
    return end;
}

static void format_text(struct sink *sink, struct field field, const char *text, size_t size) {
    field.pads_with_zeros = 0;
    long after = __start_field(sink, &field, "", size);
    __emit(sink, text, size);
    __emit_repeated(sink, ' ', after);
}

static void format_wide(struct sink *sink, struct field field, const wchar_t *text) {
    size_t size = 0;
    while (size < (size_t)field.precision && text[size]) size++;
    field.pads_with_zeros = 0;
    long after = __start_field(sink, &field, "", size);
    for (size_t i = 0; i < size; i++) {
        if (text[i] & ~0xff) sink->has_failed = 1, errno = EILSEQ;
        __emit_repeated(sink, text[i], !sink->has_failed);
    }
    __emit_repeated(sink, ' ', after);
}

static void format_integer(struct sink *sink, struct field field, const char *prefix, unsigned long long value) {
    char letter = field.letter | 32, room[64], *end = room + sizeof room, marker[] = {'0', field.letter, 0};
    unsigned base = letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 10;
    int size = end - __digits_before(end, value, base, field.letter == 'X');
    int zeros = (field.precision < 0 ? 1 : field.precision) - size;
    if (zeros < 1) zeros = field.is_alternate && base == 8;
    if (field.is_alternate && value && (base == 16 || base == 2)) prefix = marker;
    if (field.precision >= 0) field.pads_with_zeros = 0;
    long after = __start_field(sink, &field, prefix, (size_t)zeros + size);
    __emit_repeated(sink, '0', zeros);
    __emit(sink, end - size, size);
    __emit_repeated(sink, ' ', after);
}

static struct field read_field(const char **format, va_list *arguments) {
    struct field field = {.plus = "", .precision = -1};
    for (;; ++*format) {
        char flag = **format;
        if (flag == '-') field.pads_right = 1;
        else if (flag == '0') field.pads_with_zeros = 1;
        else if (flag == '#') field.is_alternate = 1;
        else if (flag == '+') field.plus = "+";
        else if (flag == ' ') field.plus = *field.plus ? field.plus : " ";
        else if (flag != '\'') break;
    }
    field.width = **format == '*' ? ++*format, va_arg(*arguments, int) : read_count(format);
    if (field.width < 0) field.pads_right = 1, field.width = -(unsigned)field.width & INT_MAX;
    if (**format == '.') field.precision = *++*format == '*' ? ++*format, va_arg(*arguments, int) : read_count(format);
    return field;
}

static unsigned long long next_integer(va_list *arguments, enum length length, int is_signed) {
    if (length == LONG_LONG) return va_arg(*arguments, long long);
    long value = length == LONG ? va_arg(*arguments, long) : va_arg(*arguments, int);
    int unused = 8 * (sizeof value - (length == CHAR ? 1 : length == SHORT ? 2 : length == PLAIN ? 4 : sizeof value));
    unsigned long raised = (unsigned long)value << unused;
    return is_signed ? (unsigned long long)((long)raised >> unused) : raised >> unused;
}

static void format_pointer(struct sink *sink, struct field field, void *pointer) {
    field.letter = 'x', field.is_alternate = 1;
    pointer ? format_integer(sink, field, "", (size_t)pointer) : format_text(sink, field, "(nil)", 5);
}

static void format_string(struct sink *sink, struct field field, const char *text) {
    size_t size = 0;
    if (!text) text = "(null)";
    while (size < (size_t)field.precision && text[size]) size++;
    format_text(sink, field, text, size);
}

static void convert(struct sink *sink, struct field field, enum length length, va_list *arguments) {
    switch (field.letter) {
    case 'd': case 'i': {
        unsigned long long value = next_integer(arguments, length, 1);
        int is_negative = (long long)value < 0;
        format_integer(sink, field, is_negative ? "-" : field.plus, is_negative ? -value : value);
        break;
    }
    case 'u': case 'o': case 'x': case 'X': case 'b': case 'B':
        format_integer(sink, field, "", next_integer(arguments, length, 0));
        break;
    case 'a': case 'A': case 'e': case 'E': case 'f': case 'F': case 'g': case 'G':
        if (length == LONG_LONG)
            __format_real(sink, field, &(long double){va_arg(*arguments, long double)}, LDBL_MANT_DIG);
        else
            __format_real(sink, field, &(double){va_arg(*arguments, double)}, DBL_MANT_DIG);
        break;
    case 'c': {
        int character = va_arg(*arguments, int);
        if (length == LONG && character & ~0xff) sink->has_failed = 1, errno = EILSEQ;
        else format_text(sink, field, &(char){character}, 1);
        break;
    }
    case 's': {
        void *text = va_arg(*arguments, void *);
        length == LONG && text ? format_wide(sink, field, text) : format_string(sink, field, text);
        break;
    }
    case 'p': format_pointer(sink, field, va_arg(*arguments, void *)); break;
    case 'n': store_integer(va_arg(*arguments, void *), length, sink->total); break;
    case '%': __emit(sink, "%", 1); break;
    default: sink->has_failed = 1, errno = EINVAL;
    }
}

int __format(struct sink *sink, const char *format, va_list given) {
    va_list arguments;
    va_copy(arguments, given);
    while (!sink->has_failed && *format) {
        const char *literal = format;
        while (*format && *format != '%') format++;
        __emit(sink, literal, format - literal);
        if (!*format++) break;
        struct field field = read_field(&format, &arguments);
        enum length length = read_length(&format);
        field.letter = *format++;
        convert(sink, field, length, &arguments);
    }
    va_end(arguments);
    return sink->has_failed ? -1 : sink->total > INT_MAX ? fail_with(EOVERFLOW) : (int)sink->total;
}
