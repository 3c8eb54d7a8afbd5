/* Multibyte characters. In the "C" locale each byte is the character with its number, and there is no state. */

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <uchar.h>
#include <wchar.h>

#define CONVERSIONS(T, decode, encode) \
    size_t decode(T *to, const char *from, size_t size, mbstate_t *state) { \
        (void)state; \
        if (!from || !size) return from ? -2 : 0; \
        if (to) *to = (unsigned char)*from; \
        return *from != 0; \
    } \
    size_t encode(char *to, T character, mbstate_t *state) { \
        (void)state; \
        if (to && character & ~0xff) return errno = EILSEQ, -1; \
        if (to) *to = character; \
        return 1; \
    }

CONVERSIONS(wchar_t, mbrtowc, wcrtomb)
CONVERSIONS(char16_t, mbrtoc16, c16rtomb)
CONVERSIONS(char32_t, mbrtoc32, c32rtomb)

wint_t btowc(int byte) { return byte == EOF ? WEOF : (unsigned char)byte; }
int wctob(wint_t character) { return character <= 0xff ? (int)character : EOF; }
int mbsinit(const mbstate_t *state) { return (void)state, 1; }
size_t mbrlen(const char *from, size_t size, mbstate_t *state) { return mbrtowc(NULL, from, size, state); }
int mbtowc(wchar_t *to, const char *from, size_t size) {
    return from && !size ? -1 : (int)mbrtowc(to, from, size, NULL);
}
int mblen(const char *from, size_t size) { return mbtowc(NULL, from, size); }
int wctomb(char *to, wchar_t character) { return to ? (int)wcrtomb(to, character, NULL) : 0; }

size_t mbsrtowcs(wchar_t *to, const char **from, size_t room, mbstate_t *state) {
    size_t count = 0;
    while ((!to || count < room) && mbrtowc(to ? to + count : NULL, *from + count, 1, state)) count++;
    if (to) *from = count < room ? NULL : *from + count;
    return count;
}

size_t wcsrtombs(char *to, const wchar_t **from, size_t room, mbstate_t *state) {
    size_t count = 0;
    for (char unused; !to || count < room; count++) {
        if (wcrtomb(to ? to + count : &unused, (*from)[count], state) != 1) return *from += to ? count : 0, -1;
        if (!(*from)[count]) break;
    }
    if (to) *from = count < room ? NULL : *from + count;
    return count;
}

size_t mbstowcs(wchar_t *to, const char *from, size_t room) { return mbsrtowcs(to, &from, room, NULL); }
size_t wcstombs(char *to, const wchar_t *from, size_t room) { return wcsrtombs(to, &from, room, NULL); }
