#include <stdio.h>

// Change anything: it runs as you type.
int sum_to(int limit) {
    int sum = 0;
    for (int i = 1; i <= limit; i++)
        sum += i;
    return sum;
}

int main(void) {
    printf("1 + ... + 10 = %d\n", sum_to(10));
    return 0;
}
