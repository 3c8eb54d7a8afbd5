/* Each floating operation on awkward operands, in each rounding mode. A target without hardware must agree bit for bit. */
#include <fenv.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#ifndef ROUNDS
#define ROUNDS 150
#endif

static uint64_t state = 1, digest;

static uint64_t next(void) {
    state ^= state << 13, state ^= state >> 7;
    return state ^= state << 17;
}

/* Often with few fraction bits, or many ones, and an exponent near an end or the middle. */
static uint64_t awkward(int fraction_bits, int exponent_bits) {
    uint64_t choice = next(), most = (1u << exponent_bits) - 1, fraction = next() << (choice >> 8) % 64;
    uint64_t near = (choice >> 16) % 64, exponents[] = {0, near, most - near, most, most / 2 + near, most / 2 - near / 8, next()};
    if (choice & 1) fraction = ~fraction;
    return ((choice >> 1 & 1) << exponent_bits | (exponents[(choice >> 24) % 7] & most)) << fraction_bits |
           (fraction & ((1ull << fraction_bits) - 1));
}

/* Machines differ in their NaNs, and in when a result is tiny enough to underflow. */
static void note(double value) {
    uint64_t bits = 0;
    int flags = !!fetestexcept(FE_INEXACT) | !!fetestexcept(FE_OVERFLOW) << 1 | !!fetestexcept(FE_DIVBYZERO) << 2;
    if (!isnan(value)) memcpy(&bits, &value, sizeof bits);
    digest = (digest ^ bits ^ bits >> 32 ^ flags) * 0x9e3779b97f4a7c15u + 1;
    if (digest >> 61 == 0) feclearexcept(FE_ALL_EXCEPT);
}

#define OPERATIONS(a, b, root) \
    note(a + b), note(a - b), note(a * b), note(a / b), note(root(a)), note(a < b), note(a <= b), note(a == b)

int main(void) {
    static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    for (int mode = 0; mode < 4; mode++) {
        fesetround(modes[mode]);
        for (int round = 0; round < ROUNDS; round++) {
            volatile union { uint64_t bits; double value; } x = {awkward(52, 11)}, y = {awkward(52, 11)};
            volatile union { uint32_t bits; float value; } u = {awkward(23, 8)}, v = {awkward(23, 8)};
            volatile int32_t whole = next() >> round % 64;
            if (round % 4 == 0) y.bits = x.bits ^ y.bits >> round / 4 % 64;
            OPERATIONS(x.value, y.value, sqrt);
            OPERATIONS(u.value, v.value, sqrtf);
            note((float)x.value), note(whole), note((float)whole);
        }
        printf("%016llx\n", (unsigned long long)digest);
    }
}
