/* See how a loop becomes instructions, before and after optimisation:

       vitric -S -fverbose-asm -fno-pie -o - examples/series.c
       vitric -S -O2 -masm=intel -o - examples/series.c */
#include <stdio.h>

int main(void) {
    int sum = 0;
    for (int term = 1; term <= 5; term++) {
        sum += term;
    }
    printf("%d\n", sum);
    return 0;
}
