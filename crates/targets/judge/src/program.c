/* Makes gcc print many kinds of instruction, relocation and directive. Its output is the same on every machine. */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define KEEP __attribute__((noinline, noclone))

struct five { int word[5]; };
struct fields { unsigned low : 3; int middle : 9; unsigned high : 13; };
struct __attribute__((packed)) packed { char tag; int number; const char *text; short half; };

__thread int counter = 3;
static short halves[4] = {-1, 2, -3, 4};
static signed char bytes[70000];
struct packed packed = {1, 2, "three", 4};

KEEP struct five spread(int n) { return (struct five){{n, n / 3, n % 7, n << 4, (unsigned)n >> 2}}; }
KEEP long long wide(long long a, int b, unsigned c) { return a * b + (long long)b * b + (a >> c) - a / b; }
KEEP int mixed(struct fields *f, int n) { f->middle = n; f->low = 0; return f->middle + f->high + __builtin_clz(n); }
KEEP double scaled(int n, float x, double y) { return n / 8.0 + x * 2.5f - fabs(y) * sqrt(y) + (y < 0 ? 1e100 : -y); }
KEEP int compare(const void *a, const void *b) { return *(const short *)a - *(const short *)b; }

KEEP double total(int count, ...) {
    va_list list;
    double sum = 0;
    va_start(list, count);
    while (count--) sum += va_arg(list, double);
    va_end(list);
    return sum;
}

KEEP int choose(int n) {
    switch (n) {
    case 0: return counter++;
    case 1: return halves[n] * halves[n + 1];
    case 2: return bytes[69999 - n] = -n;
    case 3: return __builtin_bswap32(n) & 0xfffffff;
    case 4: return spread(n * 100).word[1];
    case 5: return (int)scaled(n, 1.5f, 4) + packed.number;
    default: return n > 200 ? 255 : n < 0 ? 0 : n;
    }
}

int main(void) {
    struct fields fields = {1, 2, 3};
    qsort(halves, 4, sizeof *halves, compare);
    for (int n = 0; n < 8; n++) printf("%d ", choose(n));
    printf("%lld %d %g %s\n", wide(1LL << 40, -77, 35), mixed(&fields, 100), total(2, 0.5, 1.25), packed.text);
}
