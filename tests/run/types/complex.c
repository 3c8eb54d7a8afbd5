/* Complex arithmetic, its conversions, and Annex G's infinities. */
#include <complex.h>
#include <stdio.h>
#include <tgmath.h>

static double complex constant = (1 + 2 * I) * (3 - I) / 2;

static float complex twice(float complex z) { return z + z; }
static long double complex square(long double complex z) { return z * z; }
static void show(double complex z) { printf("%g%+gi\n", creal(z), cimag(z)); }

int main(void)
{
    volatile double complex a = CMPLX(3, 4), huge = CMPLX(INFINITY, NAN);
    double complex b = 2;
    _Complex int whole = 5 + 5i;
    double real = a;
    b += I;
    b *= a;
    __imag__ b -= 1;
    show(constant);
    show(b);
    show(a / b);
    show(2 - ~a / 2);
    show(twice(a) + square(a));
    show(whole / (1 + 1i));
    printf("%g %g %d %d %d\n", real, fabs(a), a == conj(a), a && !(a - a), isinf(creal(huge * a)) != 0);
    printf("%d %d\n", sizeof sqrt(1.f) == sizeof(float), sizeof pow(1.f, 2) == sizeof(double));
    return 0;
}
