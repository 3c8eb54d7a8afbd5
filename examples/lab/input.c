#include <stdio.h>

// Change the input above the output.
int main(int count, char **arguments) {
    int number, total = 0;
    while (scanf("%d", &number) == 1)
        total += number;
    printf("%s: %d\n", count > 1 ? arguments[1] : "total", total);
    return 0;
}
