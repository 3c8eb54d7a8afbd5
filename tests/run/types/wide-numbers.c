/* __int128 and _Float128, folded and at run time. */
// needs: 128-bit floating point
#include <stdio.h>

typedef unsigned __int128 u128;

static const u128 folded = ((u128)1 << 100) / 3 * 5 + 1;

static void show(u128 n) { printf("%016llx%016llx\n", (unsigned long long)(n >> 64), (unsigned long long)n); }

static int kind(__int128 n)
{
    switch (n) {
    case -1: return 1;
    case (__int128)1 << 64 ... (__int128)1 << 65: return 2;
    default: return 0;
    }
}

int main(void)
{
    volatile u128 one = 1;
    volatile _Float128 third = 1.0f128 / 3;
    __int128 product;
    show(folded);
    show((one << 100) / 3 * 5 + 1);
    show(-(__int128)one >> 70);
    printf("%d %d %d %g\n", kind(-1), kind(one << 64), kind(~0ull), (double)folded);
    printf("%d", __builtin_mul_overflow((__int128)(one << 63), -(__int128)(one << 64), &product));
    printf(" %d\n", __builtin_mul_overflow((__int128)(one << 63), (__int128)(one << 64), &product));
    printf("%d %.3Le\n", third * 3 == 1, (long double)(third - (long double)third));
    return 0;
}
