/* Conversions between floating point and `__int128`. */

#include "real.h"

#ifdef __SIZEOF_INT128__
#include "words.h"

static struct real from_twin(int is_negative, twin size) {
    return __soft_normalise(is_negative, 127, WIDE(high(size), (word)size));
}

static twin to_twin(struct real value, int is_signed) {
    wide whole = __soft_to_integer(value, 128, is_signed);
    return join(whole.high, whole.low);
}

#define CONVERSIONS(T, mode) \
    signed_twin __fix##mode##ti(T value) { return to_twin(UNPACK(value), 1); } \
    twin __fixuns##mode##ti(T value) { return to_twin(UNPACK(value), 0); } \
    T __floatti##mode(signed_twin value) { return PACK(T, from_twin(value < 0, magnitude(value))); } \
    T __floatunti##mode(twin value) { return PACK(T, from_twin(0, value)); }

CONVERSIONS(float, sf)
CONVERSIONS(double, df)
#if __LDBL_MANT_DIG__ == 64
CONVERSIONS(long double, xf)
#endif
#ifdef QUAD_TYPE
CONVERSIONS(QUAD_TYPE, tf)
#endif
#endif
