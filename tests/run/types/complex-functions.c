/* <tgmath.h> chooses a complex function for a complex argument. */
// needs: complex functions
#include <stdio.h>
#include <tgmath.h>

int main(void)
{
    double complex root = sqrt(-4 + 0 * I);
    printf("%g%+gi\n", creal(root), cimag(root));
}
