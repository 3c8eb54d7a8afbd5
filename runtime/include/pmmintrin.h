/* SSE3: sums across lanes, and duplicating loads. */
#ifndef _PMMINTRIN_H_INCLUDED
#define _PMMINTRIN_H_INCLUDED

#include <emmintrin.h>

__COMBINING(__m128, _mm_addsub_ps, addsubps)
__COMBINING(__m128, _mm_hadd_ps, haddps)
__COMBINING(__m128, _mm_hsub_ps, hsubps)
__COMBINING(__m128d, _mm_addsub_pd, addsubpd)
__COMBINING(__m128d, _mm_hadd_pd, haddpd)
__COMBINING(__m128d, _mm_hsub_pd, hsubpd)
__MAPPING(__m128, _mm_movehdup_ps, movshdup)
__MAPPING(__m128, _mm_moveldup_ps, movsldup)
__MAPPING(__m128d, _mm_movedup_pd, movddup)
#define _mm_loaddup_pd _mm_load1_pd
#define _mm_lddqu_si128 _mm_loadu_si128

#define _MM_DENORMALS_ZERO_OFF 0x0000
#define _MM_DENORMALS_ZERO_ON 0x0040
#define _MM_DENORMALS_ZERO_MASK 0x0040
#define _MM_GET_DENORMALS_ZERO_MODE() (_mm_getcsr() & _MM_DENORMALS_ZERO_MASK)
#define _MM_SET_DENORMALS_ZERO_MODE(bits) __SET_CONTROL(_MM_DENORMALS_ZERO_MASK, bits)

#endif
