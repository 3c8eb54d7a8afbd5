/* SSSE3: byte shuffles, signs, and integer sums across lanes. */
#ifndef _TMMINTRIN_H_INCLUDED
#define _TMMINTRIN_H_INCLUDED

#include <pmmintrin.h>

__MAPPING(__m128i, _mm_abs_epi8, pabsb)
__MAPPING(__m128i, _mm_abs_epi16, pabsw)
__MAPPING(__m128i, _mm_abs_epi32, pabsd)
__COMBINING(__m128i, _mm_sign_epi8, psignb)
__COMBINING(__m128i, _mm_sign_epi16, psignw)
__COMBINING(__m128i, _mm_sign_epi32, psignd)
__COMBINING(__m128i, _mm_hadd_epi16, phaddw)
__COMBINING(__m128i, _mm_hadd_epi32, phaddd)
__COMBINING(__m128i, _mm_hadds_epi16, phaddsw)
__COMBINING(__m128i, _mm_hsub_epi16, phsubw)
__COMBINING(__m128i, _mm_hsub_epi32, phsubd)
__COMBINING(__m128i, _mm_hsubs_epi16, phsubsw)
__COMBINING(__m128i, _mm_maddubs_epi16, pmaddubsw)
__COMBINING(__m128i, _mm_mulhrs_epi16, pmulhrsw)
__COMBINING(__m128i, _mm_shuffle_epi8, pshufb)
#define _mm_alignr_epi8(a, b, count) __COMBINE_BY(__m128i, palignr, a, __m128i, "x", b, count)

#endif
