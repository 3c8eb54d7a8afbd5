/* Classes of characters. Only ASCII's have any. */

#include <ctype.h>
#include <string.h>
#include <wctype.h>

#define WITHIN(first, last) ((unsigned)c - (first) <= (last) - (first))
#define IS_LETTER (WITHIN('a', 'z') || WITHIN('A', 'Z'))

#define CLASSES(CLASS) \
    CLASS(alnum, IS_LETTER || WITHIN('0', '9')) \
    CLASS(alpha, IS_LETTER) \
    CLASS(blank, c == ' ' || c == '\t') \
    CLASS(cntrl, WITHIN(0, 31) || c == 127) \
    CLASS(digit, WITHIN('0', '9')) \
    CLASS(graph, WITHIN('!', '~')) \
    CLASS(lower, WITHIN('a', 'z')) \
    CLASS(print, WITHIN(' ', '~')) \
    CLASS(punct, WITHIN('!', '~') && !IS_LETTER && !WITHIN('0', '9')) \
    CLASS(space, c == ' ' || WITHIN('\t', '\r')) \
    CLASS(upper, WITHIN('A', 'Z')) \
    CLASS(xdigit, WITHIN('0', '9') || WITHIN('a', 'f') || WITHIN('A', 'F'))

#define DEFINE(name, test) \
    int is##name(int c) { return test; } \
    int isw##name(wint_t c) { return test; }

CLASSES(DEFINE)

int isascii(int c) { return WITHIN(0, 127); }
int toascii(int c) { return c & 127; }
int tolower(int c) { return WITHIN('A', 'Z') ? c | 32 : c; }
int toupper(int c) { return WITHIN('a', 'z') ? c & ~32 : c; }
wint_t towlower(wint_t c) { return tolower(c); }
wint_t towupper(wint_t c) { return toupper(c); }

#define MATCH(name, test) if (!strcmp(wanted, #name)) return isw##name;

wctype_t wctype(const char *wanted) {
    CLASSES(MATCH)
    return NULL;
}

wctrans_t wctrans(const char *wanted) {
    return !strcmp(wanted, "tolower") ? towlower : !strcmp(wanted, "toupper") ? towupper : NULL;
}

int iswctype(wint_t c, wctype_t class) { return class && class(c); }
wint_t towctrans(wint_t c, wctrans_t mapping) { return mapping ? mapping(c) : c; }
