// An optimised build takes roots in line, and must still report a domain error.
#include <errno.h>
#include <math.h>
#include <stdio.h>

volatile double numbers[] = {2, 0.0, -0.0, 1e-310, 1e30, INFINITY, NAN, -1};

static void show(double root) {
    int is_domain_error = errno == EDOM;
    printf("%.17g %d\n", isnan(root) ? -99 : root, is_domain_error);
    errno = 0;
}

int main(void) {
    errno = 0;
    for (unsigned i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        double number = numbers[i];
        float narrow = number;
        show(sqrt(number));
        show(sqrtf(narrow));
        show((float)sqrt(narrow));
    }
    show(sqrt(6.25));
    show(sqrt(-4));
}
