/* Reading numbers and text. */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

int main(void) {
    static const char *reals[] = {
        "0", " -0.0x", "1e", "1e+", ".", "-.5.5", "0x", "0x.8p1", "0x1.00000000000008p0", "0x1.000000000000081p0",
        "1e309", "1e-400", "4.9e-324", "2.4703282292062327e-324", "2.4703282292062328e-324", "1.7976931348623158e308",
        "1.7976931348623159e308", "9007199254740993", "9007199254740993.000000000000000000000000000000000000001",
        "1.00000005960464477539062500001", "1e23", "0.000000000000000000000000000001e30", "1e99999999999999999999",
        "0e999999", "infinit", "-INFINITY", "nan(abc)x", "3.4028235e38", "3.4028236e38", "1e-45",
    };
    for (size_t i = 0; i < sizeof reals / sizeof *reals; i++) {
        char *end;
        errno = 0;
        double value = strtod(reals[i], &end);
        int is_out_of_range = errno == ERANGE;
        printf("%s: %.17g %.9g %d [%s]\n", reals[i], value, strtof(reals[i], NULL), is_out_of_range, end);
    }

    /* Exactly halfway, and then the least bit more, far down. */
    static char tie[20000] = "1.00000000000000011102230246251565404236316680908203125";
    memset(tie + strlen(tie), '0', 15000);
    printf("%.17g ", atof(tie));
    printf("%.17g\n", atof(strcat(tie, "1")));

    static const char *integers[] = {"  -12x", "0x", "0x1G", "017", "+", "9223372036854775807", "9223372036854775808",
                                     "-9223372036854775808", "-9223372036854775809", "18446744073709551616", "-1"};
    for (size_t i = 0; i < sizeof integers / sizeof *integers; i++) {
        char *end;
        errno = 0;
        long long value = strtoll(integers[i], &end, 0);
        int is_out_of_range = errno == ERANGE;
        printf("%lld %d [%s] %llu %lld\n", value, is_out_of_range, end, strtoull(integers[i], NULL, 0), strtoll(integers[i], NULL, 16));
    }

    int a = 0, b = 0, c = 0, taken = 0;
    char word[16] = "", set[16] = "", letter = 0;
    unsigned char small;
    float single;
    double twice;
    long double wide;
    int64_t large;
    int count = sscanf("12 0x1f 010 hello]-a, z", "%d%i%i %4s%*c%[]a-c-],%n %c", &a, &b, &c, word, set, &taken, &letter);
    printf("%d: %d %d %d %s %s %d %c\n", count, a, b, c, word, set, taken, letter);
    count = sscanf("1.5e1 -0x1p-2 inf 255 -5000000000 %", "%f%lg%Lf%hhu%" SCNd64 "%%", &single, &twice, &wide, &small, &large);
    printf("%d: %g %g %Lg %d %" PRId64 "\n", count, single, twice, wide, small, large);
    count = sscanf("12345", "%2d%2d%d", &a, &b, &c);
    printf("%d: %d %d %d\n", count, a, b, c);
    printf("%d %d %d %d\n", sscanf("", "%d", &a), sscanf("  ", "%s", word), sscanf("x", "%d", &a), sscanf("1", "%d%d", &a, &b));
    wchar_t *rest;
    printf("%g ", wcstod(L" 2.5 left", &rest));
    printf("%ls %ld\n", rest, wcstol(L"z", NULL, 36));
}
