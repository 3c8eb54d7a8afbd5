/* Wide text to numbers, and times to wide text, by way of narrow text. */

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>
#include <wchar.h>
#include <wctype.h>

/* Copies as much as could belong to a number. */
static char *narrowed(const wchar_t *text) {
    size_t length = 0;
    while (iswspace(text[length])) length++;
    while (iswgraph(text[length])) length++;
    char *copy = calloc(length + 1, 1);
    if (copy) wcstombs(copy, text, length);
    return copy;
}

#define CONVERT(T, function, ...) \
    char *copy = narrowed(text), *stop = copy; \
    T value = copy ? function(copy, &stop __VA_OPT__(,) __VA_ARGS__) : 0; \
    if (end) *end = (wchar_t *)text + (stop - copy); \
    free(copy); \
    return value

#define REAL(T, name) T wcs##name(const wchar_t *text, wchar_t **end) { CONVERT(T, str##name); }
#define INTEGER(T, name) T wcs##name(const wchar_t *text, wchar_t **end, int base) { CONVERT(T, str##name, base); }

REAL(float, tof)
REAL(double, tod)
REAL(long double, told)
INTEGER(long, tol)
INTEGER(long long, toll)
INTEGER(intmax_t, toimax)
INTEGER(unsigned long, toul)
INTEGER(unsigned long long, toull)
INTEGER(uintmax_t, toumax)

size_t wcsftime(wchar_t *to, size_t room, const wchar_t *format, const struct tm *time) {
    size_t length = 0;
    while (*format && length < room) {
        if (*format != '%') {
            to[length++] = *format++;
            continue;
        }
        char conversion[4] = {*format++}, text[64] = "";
        if (*format == 'E' || *format == 'O') format++;
        if (*format) conversion[1] = *format++;
        strftime(text, sizeof text, conversion, time);
        length += mbstowcs(to + length, text, room - length);
    }
    return length < room ? to[length] = 0, length : 0;
}
