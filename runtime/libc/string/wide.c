/* Strings and arrays of wide characters. */

#include <string.h>
#include <wchar.h>

#define CHAR wchar_t
#define ORDERED wchar_t
#define SOUGHT wchar_t
#define NAME(name) wcs##name
#define NEXT_TOKEN wcstok
#include "text.h"

wchar_t *wmemcpy(wchar_t *to, const wchar_t *from, size_t count) { return memcpy(to, from, count * sizeof *to); }
wchar_t *wmemmove(wchar_t *to, const wchar_t *from, size_t count) { return memmove(to, from, count * sizeof *to); }

wchar_t *wmemset(wchar_t *to, wchar_t character, size_t count) {
    while (count) to[--count] = character;
    return to;
}

wchar_t *wmemchr(const wchar_t *next, wchar_t sought, size_t count) {
    for (; count && *next != sought; count--) next++;
    return count ? (wchar_t *)next : NULL;
}

int wmemcmp(const wchar_t *left, const wchar_t *right, size_t count) {
    for (; count && *left == *right; count--) left++, right++;
    return count ? order(*left, *right) : 0;
}
