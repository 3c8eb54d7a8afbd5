/* Conversions that the processor has no instruction for: with 128-bit integers, and with `_Float128`. */

#include "real.h"

static struct real from_unsigned(wide value) { return normalised(0, 127, value); }
static struct real from_signed(signed_wide value) { return normalised(value < 0, 127, magnitude(value)); }

/* Cuts off the fraction. What C leaves undefined, a value that does not fit in `bits`, gives the nearest that does. */
static wide to_integer(struct real value, int bits, int is_signed) {
    wide largest = ~(wide)0 >> (128 - bits + is_signed);
    wide limit = !value.is_negative ? largest : is_signed ? largest + 1 : 0;
    if (value.kind == ZERO || (value.kind == FINITE && value.exponent < 0)) return 0;
    wide whole = value.kind == FINITE && value.exponent < 128 ? value.significand >> (127 - value.exponent) : 0;
    if (!whole || whole > limit) invalid(), whole = limit;
    return value.is_negative ? -whole : whole;
}

signed_wide __fixsfti(float value) { return to_integer(from_single(value), 128, 1); }
signed_wide __fixdfti(double value) { return to_integer(from_double(value), 128, 1); }
signed_wide __fixxfti(long double value) { return to_integer(from_extended(value), 128, 1); }
signed_wide __fixtfti(_Float128 value) { return to_integer(from_quad(value), 128, 1); }
long long __fixtfdi(_Float128 value) { return to_integer(from_quad(value), 64, 1); }
int __fixtfsi(_Float128 value) { return to_integer(from_quad(value), 32, 1); }

wide __fixunssfti(float value) { return to_integer(from_single(value), 128, 0); }
wide __fixunsdfti(double value) { return to_integer(from_double(value), 128, 0); }
wide __fixunsxfti(long double value) { return to_integer(from_extended(value), 128, 0); }
wide __fixunstfti(_Float128 value) { return to_integer(from_quad(value), 128, 0); }
half __fixunstfdi(_Float128 value) { return to_integer(from_quad(value), 64, 0); }
unsigned __fixunstfsi(_Float128 value) { return to_integer(from_quad(value), 32, 0); }

float __floattisf(signed_wide value) { return to_single(from_signed(value)); }
double __floattidf(signed_wide value) { return to_double(from_signed(value)); }
long double __floattixf(signed_wide value) { return to_extended(from_signed(value)); }
_Float128 __floattitf(signed_wide value) { return to_quad(from_signed(value)); }
_Float128 __floatditf(long long value) { return to_quad(from_signed(value)); }
_Float128 __floatsitf(int value) { return to_quad(from_signed(value)); }

float __floatuntisf(wide value) { return to_single(from_unsigned(value)); }
double __floatuntidf(wide value) { return to_double(from_unsigned(value)); }
long double __floatuntixf(wide value) { return to_extended(from_unsigned(value)); }
_Float128 __floatuntitf(wide value) { return to_quad(from_unsigned(value)); }
_Float128 __floatunditf(half value) { return to_quad(from_unsigned(value)); }
_Float128 __floatunsitf(unsigned value) { return to_quad(from_unsigned(value)); }

_Float128 __extendsftf2(float value) { return to_quad(from_single(value)); }
_Float128 __extenddftf2(double value) { return to_quad(from_double(value)); }
_Float128 __extendxftf2(long double value) { return to_quad(from_extended(value)); }
float __trunctfsf2(_Float128 value) { return to_single(from_quad(value)); }
double __trunctfdf2(_Float128 value) { return to_double(from_quad(value)); }
long double __trunctfxf2(_Float128 value) { return to_extended(from_quad(value)); }
