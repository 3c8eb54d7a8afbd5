/* Lengths are evaluated once, where they are declared, and leaving the scope gives the stack back. */
#include <stdio.h>

static int calls;
static int length(int n) { calls++; return n; }

static long corner(int rows, int columns, long matrix[rows][columns++])
{
    return matrix[rows - 1][columns - 2];
}

int main(void)
{
    int n = 3, rounds = 0;
    typedef long row[length(n)];
    n = 5;
    row matrix[length(2)], *second = matrix + 1;
    __typeof__(matrix) same;
    (*second)[2] = 42;
    printf("%d %d %d\n", (int)(sizeof same / sizeof(long)), (int)(second - matrix), calls);
    printf("%ld %d\n", corner(2, 3, matrix), (int)sizeof(char[n][2][n + 1]));
    printf("%ld\n", ((long (*)[n - 3])matrix)[2][1]);

again:;
    volatile char block[100000 + rounds % 2];
    block[rounds] = 1;
    if (++rounds < 1000)
        goto again;
    for (int i = 0; i < 1000; i++) {
        volatile char other[100000 + i];
        other[i] = 1;
        if (i % 2)
            continue;
    }
    return 0;
}
