/* SSE4.1 and SSE4.2: blends, rounding, widening, string comparisons and CRC-32C. */
#ifndef _SMMINTRIN_H_INCLUDED
#define _SMMINTRIN_H_INCLUDED

#include <popcntintrin.h>
#include <tmmintrin.h>

__COMBINING(__m128i, _mm_cmpeq_epi64, pcmpeqq)
__COMBINING(__m128i, _mm_cmpgt_epi64, pcmpgtq)
__COMBINING(__m128i, _mm_min_epi8, pminsb)
__COMBINING(__m128i, _mm_min_epi32, pminsd)
__COMBINING(__m128i, _mm_min_epu16, pminuw)
__COMBINING(__m128i, _mm_min_epu32, pminud)
__COMBINING(__m128i, _mm_max_epi8, pmaxsb)
__COMBINING(__m128i, _mm_max_epi32, pmaxsd)
__COMBINING(__m128i, _mm_max_epu16, pmaxuw)
__COMBINING(__m128i, _mm_max_epu32, pmaxud)
__COMBINING(__m128i, _mm_mul_epi32, pmuldq)
__COMBINING(__m128i, _mm_mullo_epi32, pmulld)
__COMBINING(__m128i, _mm_packus_epi32, packusdw)
__MAPPING(__m128i, _mm_minpos_epu16, phminposuw)
__MAPPING(__m128i, _mm_cvtepi8_epi16, pmovsxbw)
__MAPPING(__m128i, _mm_cvtepi8_epi32, pmovsxbd)
__MAPPING(__m128i, _mm_cvtepi8_epi64, pmovsxbq)
__MAPPING(__m128i, _mm_cvtepi16_epi32, pmovsxwd)
__MAPPING(__m128i, _mm_cvtepi16_epi64, pmovsxwq)
__MAPPING(__m128i, _mm_cvtepi32_epi64, pmovsxdq)
__MAPPING(__m128i, _mm_cvtepu8_epi16, pmovzxbw)
__MAPPING(__m128i, _mm_cvtepu8_epi32, pmovzxbd)
__MAPPING(__m128i, _mm_cvtepu8_epi64, pmovzxbq)
__MAPPING(__m128i, _mm_cvtepu16_epi32, pmovzxwd)
__MAPPING(__m128i, _mm_cvtepu16_epi64, pmovzxwq)
__MAPPING(__m128i, _mm_cvtepu32_epi64, pmovzxdq)
#define _mm_dp_ps(a, b, lanes) __COMBINE_BY(__m128, dpps, a, __m128, "x", b, lanes)
#define _mm_dp_pd(a, b, lanes) __COMBINE_BY(__m128d, dppd, a, __m128d, "x", b, lanes)
#define _mm_mpsadbw_epu8(a, b, offsets) __COMBINE_BY(__m128i, mpsadbw, a, __m128i, "x", b, offsets)
#define _mm_stream_load_si128 _mm_load_si128

#define _mm_blend_epi16(a, b, mask) __COMBINE_BY(__m128i, pblendw, a, __m128i, "x", b, mask)
#define _mm_blend_ps(a, b, mask) __COMBINE_BY(__m128, blendps, a, __m128, "x", b, mask)
#define _mm_blend_pd(a, b, mask) __COMBINE_BY(__m128d, blendpd, a, __m128d, "x", b, mask)
#define __BLENDING(type, name, op) \
    __INTRINSIC type name(type __a, type __b, type __by) { \
        register type __mask __asm__("xmm0") = __by; \
        __asm__(__THREE_OPERANDS(op) : "+x"(__a) : "x"(__b), "x"(__mask)); \
        return __a; \
    }
__BLENDING(__m128i, _mm_blendv_epi8, pblendvb)
__BLENDING(__m128, _mm_blendv_ps, blendvps)
__BLENDING(__m128d, _mm_blendv_pd, blendvpd)

#define _mm_extract_epi8(a, lane) __MAP_BY(int, "=r", pextrb, __m128i, a, lane)
#define _mm_extract_epi32(a, lane) __MAP_BY(int, "=r", pextrd, __m128i, a, lane)
#define _mm_extract_epi64(a, lane) __MAP_BY(long long, "=r", pextrq, __m128i, a, lane)
#define _mm_extract_ps(a, lane) __MAP_BY(int, "=r", extractps, __m128, a, lane)
#define _mm_insert_epi8(a, value, lane) __COMBINE_BY(__m128i, pinsrb, a, int, "r", value, lane)
#define _mm_insert_epi32(a, value, lane) __COMBINE_BY(__m128i, pinsrd, a, int, "r", value, lane)
#define _mm_insert_epi64(a, value, lane) __COMBINE_BY(__m128i, pinsrq, a, long long, "r", value, lane)
#define _mm_insert_ps(a, b, lanes) __COMBINE_BY(__m128, insertps, a, __m128, "x", b, lanes)
#define _MM_MK_INSERTPS_NDX(from, to, zeroed) ((from) << 6 | (to) << 4 | (zeroed))
#define _MM_EXTRACT_FLOAT(result, a, lane) ((result) = ((__v4sf)(a))[lane])

__TESTING(__m128i, _mm_testz_si128, ptest, z)
__TESTING(__m128i, _mm_testc_si128, ptest, c)
__TESTING(__m128i, _mm_testnzc_si128, ptest, a)
#define _mm_test_all_zeros _mm_testz_si128
#define _mm_test_mix_ones_zeros _mm_testnzc_si128
#define _mm_test_all_ones(a) _mm_testc_si128(a, _mm_set1_epi32(-1))

#define _MM_FROUND_TO_NEAREST_INT 0
#define _MM_FROUND_TO_NEG_INF 1
#define _MM_FROUND_TO_POS_INF 2
#define _MM_FROUND_TO_ZERO 3
#define _MM_FROUND_CUR_DIRECTION 4
#define _MM_FROUND_RAISE_EXC 0
#define _MM_FROUND_NO_EXC 8
#define _MM_FROUND_NINT 0
#define _MM_FROUND_FLOOR 1
#define _MM_FROUND_CEIL 2
#define _MM_FROUND_TRUNC 3
#define _MM_FROUND_RINT 4
#define _MM_FROUND_NEARBYINT 12
#define _mm_round_ps(a, mode) __MAP_BY(__m128, "=x", roundps, __m128, a, mode)
#define _mm_round_pd(a, mode) __MAP_BY(__m128d, "=x", roundpd, __m128d, a, mode)
#define _mm_round_ss(a, b, mode) __COMBINE_BY(__m128, roundss, a, __m128, "x", b, mode)
#define _mm_round_sd(a, b, mode) __COMBINE_BY(__m128d, roundsd, a, __m128d, "x", b, mode)
#define _mm_floor_ps(a) _mm_round_ps(a, _MM_FROUND_FLOOR)
#define _mm_floor_pd(a) _mm_round_pd(a, _MM_FROUND_FLOOR)
#define _mm_floor_ss(a, b) _mm_round_ss(a, b, _MM_FROUND_FLOOR)
#define _mm_floor_sd(a, b) _mm_round_sd(a, b, _MM_FROUND_FLOOR)
#define _mm_ceil_ps(a) _mm_round_ps(a, _MM_FROUND_CEIL)
#define _mm_ceil_pd(a) _mm_round_pd(a, _MM_FROUND_CEIL)
#define _mm_ceil_ss(a, b) _mm_round_ss(a, b, _MM_FROUND_CEIL)
#define _mm_ceil_sd(a, b) _mm_round_sd(a, b, _MM_FROUND_CEIL)

#define _SIDD_UBYTE_OPS 0x00
#define _SIDD_UWORD_OPS 0x01
#define _SIDD_SBYTE_OPS 0x02
#define _SIDD_SWORD_OPS 0x03
#define _SIDD_CMP_EQUAL_ANY 0x00
#define _SIDD_CMP_RANGES 0x04
#define _SIDD_CMP_EQUAL_EACH 0x08
#define _SIDD_CMP_EQUAL_ORDERED 0x0c
#define _SIDD_POSITIVE_POLARITY 0x00
#define _SIDD_NEGATIVE_POLARITY 0x10
#define _SIDD_MASKED_POSITIVE_POLARITY 0x20
#define _SIDD_MASKED_NEGATIVE_POLARITY 0x30
#define _SIDD_LEAST_SIGNIFICANT 0x00
#define _SIDD_MOST_SIGNIFICANT 0x40
#define _SIDD_BIT_MASK 0x00
#define _SIDD_UNIT_MASK 0x40

/* The forms with implicit lengths ignore the lengths given here. */
#define __STRINGS(a, a_length, b, b_length) \
    struct { __m128i __a, __b; int __a_length, __b_length; } __s = {(a), (b), (a_length), (b_length)}
#define __STRING_INPUTS(mode) \
    "x"(__s.__a), "x"(__s.__b), "n"((unsigned char)(mode)), "a"(__s.__a_length), "d"(__s.__b_length)
#define __STRING_OPERANDS(op) #op " {%3, %2, %1|%1, %2, %3}"
#define __STRING_INDEX(op, a, a_length, b, b_length, mode) __extension__({ \
        __STRINGS(a, a_length, b, b_length); \
        int __index; \
        __asm__(__STRING_OPERANDS(op) : "=c"(__index) : __STRING_INPUTS(mode)); \
        __index; \
    })
#define __STRING_MASK(op, a, a_length, b, b_length, mode) __extension__({ \
        __STRINGS(a, a_length, b, b_length); \
        register __m128i __mask __asm__("xmm0"); \
        __asm__(__STRING_OPERANDS(op) : "=x"(__mask) : __STRING_INPUTS(mode)); \
        __mask; \
    })
#define __STRING_FLAG(op, condition, a, a_length, b, b_length, mode) __extension__({ \
        __STRINGS(a, a_length, b, b_length); \
        unsigned char __flag; \
        __asm__(__STRING_OPERANDS(op) "\n\tset" #condition " %0" : "=c"(__flag) : __STRING_INPUTS(mode)); \
        (int)__flag; \
    })
#define _mm_cmpistri(a, b, mode) __STRING_INDEX(pcmpistri, a, 0, b, 0, mode)
#define _mm_cmpistrm(a, b, mode) __STRING_MASK(pcmpistrm, a, 0, b, 0, mode)
#define _mm_cmpistra(x, y, mode) __STRING_FLAG(pcmpistri, a, x, 0, y, 0, mode)
#define _mm_cmpistrc(a, b, mode) __STRING_FLAG(pcmpistri, c, a, 0, b, 0, mode)
#define _mm_cmpistro(a, b, mode) __STRING_FLAG(pcmpistri, o, a, 0, b, 0, mode)
#define _mm_cmpistrs(a, b, mode) __STRING_FLAG(pcmpistri, s, a, 0, b, 0, mode)
#define _mm_cmpistrz(a, b, mode) __STRING_FLAG(pcmpistri, z, a, 0, b, 0, mode)
#define _mm_cmpestri(a, m, b, n, mode) __STRING_INDEX(pcmpestri, a, m, b, n, mode)
#define _mm_cmpestrm(a, m, b, n, mode) __STRING_MASK(pcmpestrm, a, m, b, n, mode)
#define _mm_cmpestra(x, m, y, n, mode) __STRING_FLAG(pcmpestri, a, x, m, y, n, mode)
#define _mm_cmpestrc(a, m, b, n, mode) __STRING_FLAG(pcmpestri, c, a, m, b, n, mode)
#define _mm_cmpestro(a, m, b, n, mode) __STRING_FLAG(pcmpestri, o, a, m, b, n, mode)
#define _mm_cmpestrs(a, m, b, n, mode) __STRING_FLAG(pcmpestri, s, a, m, b, n, mode)
#define _mm_cmpestrz(a, m, b, n, mode) __STRING_FLAG(pcmpestri, z, a, m, b, n, mode)

#define __CHECKSUMMING(name, sum, type) \
    __INTRINSIC sum name(sum __sum, type __a) { __asm__(__TWO_OPERANDS(crc32) : "+r"(__sum) : "r"(__a)); return __sum; }
__CHECKSUMMING(_mm_crc32_u8, unsigned, unsigned char)
__CHECKSUMMING(_mm_crc32_u16, unsigned, unsigned short)
__CHECKSUMMING(_mm_crc32_u32, unsigned, unsigned)
__CHECKSUMMING(_mm_crc32_u64, unsigned long long, unsigned long long)

#endif
