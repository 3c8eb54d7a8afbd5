#include <stdio.h>
#include <stdlib.h>

// Without "Check memory", this mistake goes unnoticed.
int main(void) {
    int *score = malloc(sizeof *score);
    *score = 99;
    free(score);
    printf("%d\n", *score);
    return 0;
}
