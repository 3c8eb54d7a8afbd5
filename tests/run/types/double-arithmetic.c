/* Sums up the bits and flags of many results in each rounding mode, which IEEE 754 fixes for every machine. The
   operands are made to be close, to cancel, to tie and to lie at the ends of the range. */
#include <fenv.h>
#include <stdio.h>

#ifndef ROUNDS
#define ROUNDS 1500
#endif

typedef unsigned long long bits;
union number { bits bits; double value; };

static bits state = 1;
static bits random_bits(void) {
    state ^= state << 13, state ^= state >> 7;
    return state ^= state << 17;
}

static bits fraction(void) {
    bits any = random_bits() >> 12, low = random_bits() % 53, high = random_bits() % 53;
    switch (random_bits() % 6) {
    case 0: return any >> low << low;
    case 1: return any >> low;
    case 2: return (1ull << low ^ 1ull << high) << 12 >> 12;
    case 3: return -(1ull << low) << 12 >> 12 ^ (any & 1);
    default: return any;
    }
}

static bits any_number(void) {
    static const short edges[] = {0, 0, 1, 54, 127, 128, 511, 767, 768, 1023, 1075, 1085, 1279, 1280, 2039, 2040, 2046, 2047};
    bits pick = random_bits(), exponent = pick % 4 ? 990 + (pick >> 8) % 100 : edges[(pick >> 8) % 18];
    return (pick & 1ull << 63) | exponent << 52 | (exponent % 2047 == 0 && pick >> 40 & 1 ? 0 : fraction());
}

static bits partner_of(bits left) {
    bits pick = random_bits(), sign = pick & 1ull << 63, top = left >> 52 << 52;
    switch (pick % 5) {
    case 0: return (left ^ sign) + (pick >> 8) % 5 - 2;
    case 1: return (top ^ sign) - ((pick >> 8) % 3 << 52) + fraction();
    case 2: return (top ^ sign) - (((pick >> 8) % 12 + 47) << 52) + fraction();
    default: return any_number();
    }
}

static bits canonical(double value) {
    bits result = (union number){.value = value}.bits;
    return result << 1 > 0x7ffull << 53 ? 1 : result;
}

static volatile double left, right, result;
static volatile long long whole;

static bits operate(int operation) {
    switch (operation) {
    case 0: result = left + right; break;
    case 1: result = left - right; break;
    case 2: result = left * right; break;
    case 3: result = left / right; break;
    case 4: result = whole; break;
    case 5: return left > -9e18 && left < 9e18 ? (long long)left : 0;
    default: return (left < right) | (left <= right) << 1 | (left == right) << 2 | (left > right) << 3;
    }
    return canonical(result);
}

int main(void) {
    static const char *const names[] = {"add", "subtract", "multiply", "divide", "from long", "to long", "compare"};
    static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    static const int flags[] = {FE_INEXACT, FE_OVERFLOW, FE_INVALID, FE_DIVBYZERO};
    bits sums[7] = {0};
    for (long round = 0; round < ROUNDS; round++) {
        bits first = any_number(), second = partner_of(first), integer = fraction() << 12 | (first & 0xfff);
        left = (union number){round & 1 ? first : second}.value, right = (union number){round & 1 ? second : first}.value;
        whole = (long long)integer >> random_bits() % 64;
        fesetround(modes[round & 2 ? 0 : round >> 2 & 3]);
        for (int operation = 0; operation < 7; operation++) {
            feclearexcept(FE_ALL_EXCEPT);
            if (round & 16) feraiseexcept(FE_INEXACT);
            bits sum = sums[operation] + operate(operation);
            for (int flag = 0; flag < (operation < 4 ? 4 : 0); flag++) sum = 3 * sum + !!fetestexcept(flags[flag]);
            sums[operation] = (sum ^ sum >> 29) * 0x9e3779b97f4a7c15;
        }
    }
    for (int operation = 0; operation < 7; operation++) printf("%s %016llx\n", names[operation], sums[operation]);
}
