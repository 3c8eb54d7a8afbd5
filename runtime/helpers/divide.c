/* Division of 128-bit integers, by the processor's division of 128 bits by 64. */

#include "wide.h"

/* The quotient must fit, so `upper` is less than `divisor`. */
static half divide_narrow(half upper, half lower, half divisor) {
    __asm__("divq %2" : "+a"(lower), "+d"(upper) : "r"(divisor) : "cc");
    return lower;
}

static wide divide(wide dividend, wide divisor) {
    half upper = high(dividend), lower = (half)dividend, narrow = (half)divisor;
    if (!high(divisor)) {
        if (upper < narrow) return divide_narrow(upper, lower, narrow);
        return join(upper / narrow, divide_narrow(upper % narrow, lower, narrow));
    }
    /* Dividing by only the divisor's top 64 bits gives the quotient, or one more. Halving keeps it within 64 bits. */
    int zeros = leading_zeros(divisor);
    half estimate = divide_narrow(upper >> 1, (half)(dividend >> 1), high(divisor << zeros)) >> (63 - zeros);
    estimate -= estimate != 0;
    return (wide)estimate + (dividend - estimate * divisor >= divisor);
}

static signed_wide divide_signed(signed_wide dividend, signed_wide divisor) {
    wide quotient = divide(magnitude(dividend), magnitude(divisor));
    return (dividend < 0) != (divisor < 0) ? -quotient : quotient;
}

wide __udivti3(wide dividend, wide divisor) { return divide(dividend, divisor); }
wide __umodti3(wide dividend, wide divisor) { return dividend - divide(dividend, divisor) * divisor; }
signed_wide __divti3(signed_wide dividend, signed_wide divisor) { return divide_signed(dividend, divisor); }

signed_wide __modti3(signed_wide dividend, signed_wide divisor) {
    return dividend - (wide)divide_signed(dividend, divisor) * divisor;
}

wide __udivmodti4(wide dividend, wide divisor, wide *remainder) {
    wide quotient = divide(dividend, divisor);
    if (remainder) *remainder = dividend - quotient * divisor;
    return quotient;
}

signed_wide __divmodti4(signed_wide dividend, signed_wide divisor, signed_wide *remainder) {
    signed_wide quotient = divide_signed(dividend, divisor);
    *remainder = dividend - (wide)quotient * divisor;
    return quotient;
}
