/* Text to integers. */

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

static int value_of(unsigned char byte) {
    return isdigit(byte) ? byte - '0' : isalpha(byte) ? (byte | 32) - 'a' + 10 : 36;
}

/* `most` is the type's largest value. */
static unsigned long long convert(const char *start, char **end, int base, unsigned long long most, int is_signed) {
    const char *text = start;
    if (end) *end = (char *)start;
    if (base < 0 || base == 1 || base > 36) return errno = EINVAL, 0;
    while (isspace((unsigned char)*text)) text++;
    int is_negative = *text == '-', overflows = 0;
    text += is_negative || *text == '+';
    if ((!base || base == 16) && *text == '0' && (text[1] | 32) == 'x' && value_of(text[2]) < 16) text += 2, base = 16;
    if (!base) base = *text == '0' ? 8 : 10;
    unsigned long long size = 0, limit = most + (is_signed && is_negative);
    for (int digit; (digit = value_of(*text)) < base; size = size * base + digit) {
        overflows |= size >> 58 && size > (ULLONG_MAX - digit) / base;
        text++;
        if (end) *end = (char *)text;
    }
    if (overflows || size > limit) return errno = ERANGE, limit;
    return is_negative ? -size : size;
}

long strtol(const char *text, char **end, int base) { return convert(text, end, base, LONG_MAX, 1); }
long long strtoll(const char *text, char **end, int base) { return convert(text, end, base, LLONG_MAX, 1); }
intmax_t strtoimax(const char *text, char **end, int base) { return strtoll(text, end, base); }
unsigned long strtoul(const char *text, char **end, int base) { return convert(text, end, base, ULONG_MAX, 0); }
unsigned long long strtoull(const char *text, char **end, int base) { return convert(text, end, base, ULLONG_MAX, 0); }
uintmax_t strtoumax(const char *text, char **end, int base) { return strtoull(text, end, base); }

int atoi(const char *text) { return strtol(text, NULL, 10); }
long atol(const char *text) { return strtol(text, NULL, 10); }
long long atoll(const char *text) { return strtoll(text, NULL, 10); }
