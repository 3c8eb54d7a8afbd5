/* Pseudo-random numbers: a counter, scrambled by multiplications and shifts.

   The odd constants are the fractions of the square roots of 5, 3 and 7. */

#include <stdlib.h>

static unsigned long long counter = 1;

void srand(unsigned seed) { counter = seed; }

int rand(void) {
    unsigned long long bits = counter += 0x3c6ef372fe94f82b;
    bits = (bits ^ bits >> 32) * 0xbb67ae8584caa73b;
    bits = (bits ^ bits >> 29) * 0xa54ff53a5f1d36f1;
    return bits >> 33;
}

void srandom(unsigned seed) { srand(seed); }
long random(void) { return rand(); }
