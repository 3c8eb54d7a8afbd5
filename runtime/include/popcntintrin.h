/* POPCNT. */
#ifndef _POPCNTINTRIN_H_INCLUDED
#define _POPCNTINTRIN_H_INCLUDED

#include <simd-support.h>

__CONVERTING(int, "=r", _mm_popcnt_u32, unsigned, "r", popcnt)
__CONVERTING(long long, "=r", _mm_popcnt_u64, unsigned long long, "r", popcnt)

#endif
