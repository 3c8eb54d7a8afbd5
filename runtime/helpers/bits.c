/* Operations that vitric generates in line, but that other compilers' objects may call. */

#include "words.h"

signed_twin ON_TWINS(ashl, 3)(signed_twin value, int count) { return (twin)value << count; }
signed_twin ON_TWINS(ashr, 3)(signed_twin value, int count) { return value >> count; }
twin ON_TWINS(lshr, 3)(twin value, int count) { return value >> count; }
twin ON_TWINS(mul, 3)(twin left, twin right) { return left * right; }
twin ON_TWINS(neg, 2)(twin value) { return -value; }
int ON_TWINS(cmp, 2)(signed_twin left, signed_twin right) { return (left > right) + (left >= right); }
int ON_TWINS(ucmp, 2)(twin left, twin right) { return (left > right) + (left >= right); }
int ON_TWINS(clz, 2)(twin value) { return leading_zeros(value); }
int ON_TWINS(ctz, 2)(twin value) { return 2 * WORD_BITS - 1 - leading_zeros(value & -value); }
int ON_TWINS(ffs, 2)(twin value) { return value ? 2 * WORD_BITS - leading_zeros(value & -value) : 0; }

int __clzsi2(unsigned value) { return __builtin_clz(value); }
int __ctzsi2(unsigned value) { return __builtin_ctz(value); }
int __ffssi2(int value) { return __builtin_ffs(value); }
int __clrsbsi2(int value) { return __builtin_clrsb(value); }
int __clrsbdi2(long long value) { return __builtin_clrsbll(value); }
int __popcountsi2(unsigned value) { return __builtin_popcount(value); }
int __popcountdi2(unsigned long long value) { return __builtin_popcountll(value); }
int __paritysi2(unsigned value) { return __builtin_parity(value); }
int __paritydi2(unsigned long long value) { return __builtin_parityll(value); }
unsigned __bswapsi2(unsigned value) { return __builtin_bswap32(value); }
unsigned long long __bswapdi2(unsigned long long value) { return __builtin_bswap64(value); }

#ifdef __LP64__
int __popcountti2(twin value) { return __builtin_popcountl(high(value)) + __builtin_popcountl((word)value); }
#endif
