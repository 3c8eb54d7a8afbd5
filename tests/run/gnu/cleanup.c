/* Cleanups run on every way out of a scope, innermost first, after the result has been computed. */
#include <stdio.h>

static void release(int *id) { printf("[%d]", *id); *id = -1; }
#define GUARD(name, id) int name __attribute__((cleanup(release))) = id

static int returns(void) { GUARD(a, 1); GUARD(b, 2); return a + b; }

int main(void)
{
    printf(" %d\n", returns());
    for (GUARD(i, 0); i < 3; i++) {
        GUARD(inner, 10 + i);
        if (i == 0) continue;
        if (i == 2) break;
    }
    {
        GUARD(outer, 20);
        { GUARD(inner, 21); goto out; }
    }
out:
    printf(" %d\n", ({ GUARD(value, 30); value + 1; }));
    return 0;
}
