/* flags: -std=gnu89 */
/* Definitions without prototypes, implicit int and implicit functions. */
#include <stdio.h>

static count = 2;

double average(a, b, weight)
    char a;
    float weight;
{
    return (a + b) * weight;
}

int narrow(short);
int narrow(n) short n; { return n; }

extern __inline__ int replaced(void) { return 1; }
int replaced(void) { return 1; }

main()
{
    printf("%g %d %d %d\n", average(259, count, 0.5), narrow(-2), later(4), replaced());
    return 0;
}

later(n) { return n + 1; }
