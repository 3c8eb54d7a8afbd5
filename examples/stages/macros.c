#include <stdio.h>

#define SIDES 4
#define SQUARE(x) ((x) * (x))
#define CARELESS(x) x * x

int main(void) {
    // A macro only replaces text.
    printf("%d\n", SQUARE(SIDES + 1));
    printf("%d\n", CARELESS(SIDES + 1));
    return 0;
}
