/* Finds large primes, and prints the ends of a large factorial. */
#include <stdio.h>
#include "tommath.h"

int main(void) {
    static char digits[1 << 18];
    mp_int number, base, power;
    if (mp_init_multi(&number, &base, &power, NULL) != MP_OKAY) return 1;
    mp_set(&base, 3);
    for (int bits = 300; bits <= 800; bits += 100) {
        int distance = 1;
        if (mp_2expt(&number, bits) || mp_add_d(&number, 1, &number)) return 1;
        while (!mp_exptmod(&base, &number, &number, &power) && mp_cmp(&power, &base) != MP_EQ) {
            if (mp_add_d(&number, 2, &number)) return 1;
            distance += 2;
        }
        printf("2^%d + %d\n", bits, distance);
    }
    mp_set(&number, 1);
    for (int factor = 2; factor <= 5000; factor++)
        if (mp_mul_d(&number, factor, &number)) return 1;
    if (mp_to_radix(&number, digits, sizeof digits, NULL, 10)) return 1;
    printf("%.40s\n", digits);
}
