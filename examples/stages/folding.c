#include <stdio.h>

// The optimiser finds the result,
// and then has no use for the loop.
int main(void) {
    int side = 3;
    int total = 0;
    for (int i = 0; i < 50; i++)
        total += side * side;
    printf("%d\n", total);
    return 0;
}
