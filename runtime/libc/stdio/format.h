/* The parts of printf. */

#include <stdarg.h>
#include <stdio.h>

/* Where text goes: into memory, which drops what does not fit, or by way of `start` to a stream. */
struct sink {
    char *start;
    size_t used, room;
    /* With what was dropped or passed on. */
    unsigned long long total;
    FILE *stream;
    int has_failed;
};

/* One conversion, such as `%-8.3f`. */
struct field {
    char pads_right, pads_with_zeros, is_alternate, letter;
    /* What stands for the sign of a positive number. */
    const char *plus;
    int width;
    /* Negative if there is none. */
    int precision;
};

void __emit(struct sink *sink, const char *text, size_t size);
void __emit_repeated(struct sink *sink, char byte, long count);
/* Emits what precedes a body of `size` bytes: padding and the prefix. Returns how many spaces must follow it. */
long __start_field(struct sink *sink, const struct field *field, const char *prefix, size_t size);
/* Writes digits backwards from `end`, none for zero, and returns the first. */
char *__digits_before(char *end, unsigned long long value, unsigned base, int is_upper);
/* `number` points to a floating-point number with this many bits of precision. */
void __format_real(struct sink *sink, struct field field, const void *number, int precision);
int __format(struct sink *sink, const char *format, va_list arguments);
