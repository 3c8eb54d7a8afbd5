/* Formats give what glibc gives. Random numbers are reduced to a hash. */
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

static uint64_t state = 1;
static uint64_t next(void) { return state = state * 6364136223846793005u + 1442695040888963407u; }

int main(void) {
    static const char *flags[] = {"", "-", "+", " ", "#", "0", "+#0", "-# "}, *sizes[] = {"", "12", ".0", ".3", "14.9"};
    static const double reals[] = {0, -0.0, 0.5, 1.5, 2.5, 9.9995, 1e-5, 0.0001, 999999.25, 1e15, -1 / 3., INFINITY, NAN};
    static const int integers[] = {0, 7, -42, INT32_MIN};
    char format[32], text[2000];
    for (const char *letter = "diouxXeEfFgGaA"; *letter; letter++) {
        uint32_t hash = 0;
        for (int i = 0; i < 8 * 5; i++)
            for (int n = 0, is_real = !strchr("diouxX", *letter); n < (is_real ? 13 : 4); n++) {
                sprintf(format, "%%%s%s%c", flags[i / 5], sizes[i % 5], *letter);
                hash += is_real ? sprintf(text, format, reals[n]) : sprintf(text, format, integers[n]);
                for (char *c = text; *c; c++) hash = hash * 31 + *c;
            }
        printf("%c %08" PRIx32 "\n", *letter, hash);
    }

    uint32_t hash = 0;
    for (int i = 0; i < 600; i++) {
        double value;
        uint64_t bits = i % 2 ? next() : next() >> (next() >> 58);
        memcpy(&value, &bits, sizeof value);
        if (value != value) continue;
        int precision = next() >> 59;
        snprintf(text, sizeof text, "%.17g %.*e %.*f %.*g", value, precision, value, precision, value, precision, value);
        if (strtod(text, NULL) != value) printf("%s does not come back\n", text);
        for (char *c = text; *c; c++) hash = hash * 31 + *c;
    }
    printf("%08" PRIx32 "\n%.1074f\n%f\n", hash, DBL_TRUE_MIN, DBL_MAX);

    const long double limits[] = {LDBL_MAX, LDBL_MIN, LDBL_TRUE_MIN, 1 + LDBL_EPSILON, -1 / 3.L};
    for (int i = 0; i < 5; i++) {
        snprintf(text, sizeof text, "%.*Le %La", LDBL_DECIMAL_DIG, limits[i], limits[i]);
        char *rest;
        printf("%d", strtold(text, &rest) == limits[i]);
        printf("%d ", strtold(rest, NULL) == limits[i]);
    }

    int count;
    printf("\n%hhd %hu %ld %lld %zu %jx %Lg%n|", 300, -1, -5L, INT64_MIN + 0LL, (size_t)9, UINTMAX_MAX, 0.25L, &count);
    printf("%d %*d|%-*d|%*d|%.*s|%5s|%-3c|%%|%p %p\n", count, 4, 1, 4, 2, -4, 3, 2, "abc", "ab", 'x', NULL, (void *)16);
    printf("%ls %.2ls %lc\n", L"wide", L"wide", (wint_t)L'w');
    printf("%d ", snprintf(text, 4, "%s", "truncated"));
    printf("%s %d\n", text, snprintf(NULL, 0, "%1000d", 1));
}
