// flags: -Wall -Wextra
#include <assert.h>
#include <stdlib.h>
int falls_off(int n) { if (n) return 1; } // warning: control reaches end of non-void function
int exits(int n) { if (n) return 1; exit(1); }
int asserts(int n) { if (n) return 1; assert(0); }
int spins(int n) { for (;;) if (n--) return n; }
int sums(int n)
{
    int total, previous, filled;
    for (int i = 0; i < n; i++) {
        total += i; // warning: 'total' is used uninitialized
        if (i > 0)
            n -= previous;
        previous = i;
    }
    falls_off(*&filled = 0);
    return total + filled;
}
int cases(int n)
{
    switch (n) {
    case 0:
    case 1:
        n++; // warning: this statement may fall
    case 2:
        n++;
        /* falls through */
    case 3:
        n++;
        __attribute__((fallthrough));
    case 4:
        if (n) return 1; else abort();
    case 5:
        n++;
    default:
        break;
    }
    return n;
}
