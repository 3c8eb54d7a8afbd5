/* Conversions between floating point and 64-bit integers, for 32-bit targets. */

#include "../targets/facts.h"

#ifndef __LP64__

typedef unsigned long long bits64;

union twice { double value; bits64 bits; };
union single { float value; unsigned bits; };

/* The result is right modulo 2^64, and so for both signed and unsigned. */
static bits64 cut(double value) {
    bits64 bits = (union twice){value}.bits, significand = bits << 11 | 1ull << 63;
    int exponent = (int)(bits >> 52 & 0x7ff) - 1023;
    bits64 whole = exponent < 0 ? 0 : exponent > 63 ? 1ull << 63 : significand >> (63 - exponent);
    return bits >> 63 ? -whole : whole;
}

/* Only `int` converts in one instruction everywhere. */
static double from_word(unsigned word) { return (int)(word >> 16) * 0x1p16 + (int)(word & 0xffff); }

/* Both terms are exact, so there is one rounding. */
static double from_signed(long long value) { return (int)(value >> 32) * 0x1p32 + from_word(value); }
static double from_unsigned(bits64 value) { return from_word(value >> 32) * 0x1p32 + from_word(value); }

/* Makes a large number exact as a double, keeping a trace of the lost bits for the rounding to float. */
static bits64 with_trace(bits64 value) { return value & 0x7ff ? (value & ~0x7ffull) | 0x800 : value; }

static float single_from_signed(long long value) {
    return from_signed((bits64)value + (1ull << 53) >= 1ull << 54 ? (long long)with_trace(value) : value);
}

static float single_from_unsigned(bits64 value) { return from_unsigned(value >> 53 ? with_trace(value) : value); }

#ifdef __HELPERS_OF_EABI
/* These take and return floating point in the integer registers. */
long long __aeabi_d2lz(bits64 bits) { return cut((union twice){.bits = bits}.value); }
bits64 __aeabi_d2ulz(bits64 bits) { return cut((union twice){.bits = bits}.value); }
long long __aeabi_f2lz(unsigned bits) { return cut((union single){.bits = bits}.value); }
bits64 __aeabi_f2ulz(unsigned bits) { return cut((union single){.bits = bits}.value); }
bits64 __aeabi_l2d(long long value) { return (union twice){from_signed(value)}.bits; }
bits64 __aeabi_ul2d(bits64 value) { return (union twice){from_unsigned(value)}.bits; }
unsigned __aeabi_l2f(long long value) { return (union single){single_from_signed(value)}.bits; }
unsigned __aeabi_ul2f(bits64 value) { return (union single){single_from_unsigned(value)}.bits; }
#else
long long __fixdfdi(double value) { return cut(value); }
bits64 __fixunsdfdi(double value) { return cut(value); }
long long __fixsfdi(float value) { return cut(value); }
bits64 __fixunssfdi(float value) { return cut(value); }
double __floatdidf(long long value) { return from_signed(value); }
double __floatundidf(bits64 value) { return from_unsigned(value); }
float __floatdisf(long long value) { return single_from_signed(value); }
float __floatundisf(bits64 value) { return single_from_unsigned(value); }
#endif

#if __LDBL_MANT_DIG__ == 64 && __SIZEOF_LONG__ == 4
bits64 __fixunsxfdi(long double value) { return value; }
#endif

#endif
