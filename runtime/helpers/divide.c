/* Division of two-word integers, by dividing two words by one. */

#include "../targets/facts.h"
#include "words.h"

/* The quotient must fit, so `upper` is less than `divisor`. */
#ifdef __DIVIDE_NARROW
static word divide_narrow(word upper, word lower, word divisor) {
    __DIVIDE_NARROW(upper, lower, divisor);
    return lower;
}
#else
/* Long division with digits of half a word. With the divisor's top bit set, a guess is at most two too large. */
static word divide_narrow(word upper, word lower, word divisor) {
    enum { DIGIT_BITS = WORD_BITS / 2 };
    int zeros = __builtin_clzl(divisor);
    twin shifted = join(upper, lower) << zeros;
    word rest = high(shifted), quotient = 0;
    divisor <<= zeros, lower = (word)shifted;
    for (int step = 0; step < 2; step++, lower <<= DIGIT_BITS) {
        twin part = (twin)rest << DIGIT_BITS | lower >> DIGIT_BITS;
        word digit = rest / (divisor >> DIGIT_BITS);
        while ((twin)digit * divisor > part) digit--;
        rest = (word)part - digit * divisor;
        quotient = quotient << DIGIT_BITS | digit;
    }
    return quotient;
}
#endif

static twin divide(twin dividend, twin divisor) {
    word upper = high(dividend), lower = (word)dividend, narrow = (word)divisor;
    if (!high(divisor)) {
        if (!upper) return lower / narrow;
        if (upper < narrow) return divide_narrow(upper, lower, narrow);
        word upper_quotient = upper / narrow;
        return join(upper_quotient, divide_narrow(upper - upper_quotient * narrow, lower, narrow));
    }
    /* Dividing by only the divisor's top word gives the quotient, or one more. Halving keeps it within a word. */
    int zeros = leading_zeros(divisor);
    word estimate = divide_narrow(upper >> 1, (word)(dividend >> 1), high(divisor << zeros)) >> (WORD_BITS - 1 - zeros);
    estimate -= estimate != 0;
    return (twin)estimate + (dividend - estimate * divisor >= divisor);
}

static signed_twin divide_signed(signed_twin dividend, signed_twin divisor) {
    twin quotient = divide(magnitude(dividend), magnitude(divisor));
    return (dividend < 0) != (divisor < 0) ? -quotient : quotient;
}

twin ON_TWINS(udiv, 3)(twin dividend, twin divisor) { return divide(dividend, divisor); }
twin ON_TWINS(umod, 3)(twin dividend, twin divisor) { return dividend - divide(dividend, divisor) * divisor; }
signed_twin ON_TWINS(div, 3)(signed_twin dividend, signed_twin divisor) { return divide_signed(dividend, divisor); }

signed_twin ON_TWINS(mod, 3)(signed_twin dividend, signed_twin divisor) {
    return dividend - (twin)divide_signed(dividend, divisor) * divisor;
}

twin ON_TWINS(udivmod, 4)(twin dividend, twin divisor, twin *remainder) {
    twin quotient = divide(dividend, divisor);
    if (remainder) *remainder = dividend - quotient * divisor;
    return quotient;
}

signed_twin ON_TWINS(divmod, 4)(signed_twin dividend, signed_twin divisor, signed_twin *remainder) {
    signed_twin quotient = divide_signed(dividend, divisor);
    *remainder = dividend - (twin)quotient * divisor;
    return quotient;
}
