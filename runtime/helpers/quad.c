/* Floating point of 128 bits: `_Float128` on x86-64, and `long double` on SPARC, whose routines take pointers. */

#include "../targets/facts.h"
#include "real.h"

#ifdef QUAD_TYPE
typedef QUAD_TYPE quad;

#ifdef __QUADS_BY_ADDRESS
#define NAME(by_address, by_value) by_address
#define OPERAND(name) const quad *name
#define READ(name) __soft_unpack(name, QUAD)
#else
#define NAME(by_address, by_value) by_value
#define OPERAND(name) quad name
#define READ(name) UNPACK(name)
#endif

quad NAME(_Q_add, __addtf3)(OPERAND(a), OPERAND(b)) { return PACK(quad, __soft_add(READ(a), READ(b))); }
quad NAME(_Q_sub, __subtf3)(OPERAND(a), OPERAND(b)) { return PACK(quad, __soft_add(READ(a), negated(READ(b)))); }
quad NAME(_Q_mul, __multf3)(OPERAND(a), OPERAND(b)) { return PACK(quad, __soft_multiply(READ(a), READ(b))); }
quad NAME(_Q_div, __divtf3)(OPERAND(a), OPERAND(b)) { return PACK(quad, __soft_divide(READ(a), READ(b))); }
quad NAME(_Q_sqrt, sqrtf128)(OPERAND(a)) { return PACK(quad, __soft_root(READ(a))); }

quad NAME(_Q_stoq, __extendsftf2)(float value) { return PACK(quad, UNPACK(value)); }
quad NAME(_Q_dtoq, __extenddftf2)(double value) { return PACK(quad, UNPACK(value)); }
quad NAME(_Q_itoq, __floatsitf)(int value) { return PACK(quad, from_signed(value)); }
quad NAME(_Q_utoq, __floatunsitf)(unsigned value) { return PACK(quad, from_unsigned(value)); }
quad NAME(_Q_lltoq, __floatditf)(long long value) { return PACK(quad, from_signed(value)); }
quad NAME(_Q_ulltoq, __floatunditf)(half value) { return PACK(quad, from_unsigned(value)); }

float NAME(_Q_qtos, __trunctfsf2)(OPERAND(a)) { return PACK(float, READ(a)); }
double NAME(_Q_qtod, __trunctfdf2)(OPERAND(a)) { return PACK(double, READ(a)); }
int NAME(_Q_qtoi, __fixtfsi)(OPERAND(a)) { return __soft_to_integer(READ(a), 32, 1).low; }
unsigned NAME(_Q_qtou, __fixunstfsi)(OPERAND(a)) { return __soft_to_integer(READ(a), 32, 0).low; }
long long NAME(_Q_qtoll, __fixtfdi)(OPERAND(a)) { return __soft_to_integer(READ(a), 64, 1).low; }
half NAME(_Q_qtoull, __fixunstfdi)(OPERAND(a)) { return __soft_to_integer(READ(a), 64, 0).low; }

#define COMPARE(unordered, is_ordering) __soft_compare(READ(a), READ(b), unordered, is_ordering)

static quad with_other_sign(quad value) {
    union { quad value; wide bits; } both = {value};
    both.bits.high ^= TOP_BIT;
    return both.value;
}

#ifdef __QUADS_BY_ADDRESS
quad _Q_neg(OPERAND(a)) { return with_other_sign(*a); }

/* Equal, less, greater and unordered are 0 to 3, as in the condition codes. */
int _Q_cmp(OPERAND(a), OPERAND(b)) { return "\1\0\2\3"[1 + COMPARE(2, 0)]; }
int _Q_cmpe(OPERAND(a), OPERAND(b)) { return "\1\0\2\3"[1 + COMPARE(2, 1)]; }
int _Q_feq(OPERAND(a), OPERAND(b)) { return COMPARE(1, 0) == 0; }
int _Q_fne(OPERAND(a), OPERAND(b)) { return COMPARE(1, 0) != 0; }
int _Q_flt(OPERAND(a), OPERAND(b)) { return COMPARE(2, 1) < 0; }
int _Q_fle(OPERAND(a), OPERAND(b)) { return COMPARE(2, 1) <= 0; }
int _Q_fgt(OPERAND(a), OPERAND(b)) { return COMPARE(-2, 1) > 0; }
int _Q_fge(OPERAND(a), OPERAND(b)) { return COMPARE(-2, 1) >= 0; }
#else
quad __negtf2(quad a) { return with_other_sign(a); }
quad __extendxftf2(long double value) { return PACK(quad, UNPACK(value)); }
long double __trunctfxf2(quad value) { return PACK(long double, UNPACK(value)); }

long __eqtf2(quad a, quad b) { return COMPARE(1, 0) != 0; }
long __netf2(quad a, quad b) { return COMPARE(1, 0) != 0; }
long __lttf2(quad a, quad b) { return COMPARE(2, 1); }
long __letf2(quad a, quad b) { return COMPARE(2, 1); }
long __gttf2(quad a, quad b) { return COMPARE(-2, 1); }
long __getf2(quad a, quad b) { return COMPARE(-2, 1); }
long __unordtf2(quad a, quad b) { return COMPARE(2, 0) == 2; }
#endif
#endif
