#include <stdio.h>

// Each call has its own frame and n.
int factorial(int n) {
    if (n <= 1)
        return 1;
    int rest = factorial(n - 1);
    return n * rest;
}

int main(void) {
    int result = factorial(4);
    printf("%d\n", result);
    return 0;
}
