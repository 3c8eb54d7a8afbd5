/* AES rounds and carry-less multiplication. */
#ifndef _WMMINTRIN_H_INCLUDED
#define _WMMINTRIN_H_INCLUDED

#include <emmintrin.h>

__COMBINING(__m128i, _mm_aesenc_si128, aesenc)
__COMBINING(__m128i, _mm_aesenclast_si128, aesenclast)
__COMBINING(__m128i, _mm_aesdec_si128, aesdec)
__COMBINING(__m128i, _mm_aesdeclast_si128, aesdeclast)
__MAPPING(__m128i, _mm_aesimc_si128, aesimc)
#define _mm_aeskeygenassist_si128(a, round) __MAP_BY(__m128i, "=x", aeskeygenassist, __m128i, a, round)
#define _mm_clmulepi64_si128(a, b, halves) __COMBINE_BY(__m128i, pclmulqdq, a, __m128i, "x", b, halves)

#endif
