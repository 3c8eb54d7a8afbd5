/* SSE2: two doubles, and integers of every width. */
#ifndef _EMMINTRIN_H_INCLUDED
#define _EMMINTRIN_H_INCLUDED

#include <xmmintrin.h>

typedef double __m128d __attribute__((__vector_size__(16), __may_alias__));
typedef double __m128d_u __attribute__((__vector_size__(16), __may_alias__, __aligned__(1)));
typedef long long __m128i __attribute__((__vector_size__(16), __may_alias__));
typedef long long __m128i_u __attribute__((__vector_size__(16), __may_alias__, __aligned__(1)));

__CASTING(__m128d, _mm_castps_pd, __m128)
__CASTING(__m128i, _mm_castps_si128, __m128)
__CASTING(__m128, _mm_castpd_ps, __m128d)
__CASTING(__m128i, _mm_castpd_si128, __m128d)
__CASTING(__m128, _mm_castsi128_ps, __m128i)
__CASTING(__m128d, _mm_castsi128_pd, __m128i)

__OPERATOR(__m128d, _mm_add_pd, __v2df, +)
__OPERATOR(__m128d, _mm_sub_pd, __v2df, -)
__OPERATOR(__m128d, _mm_mul_pd, __v2df, *)
__OPERATOR(__m128d, _mm_div_pd, __v2df, /)
__COMBINING(__m128d, _mm_add_sd, addsd)
__COMBINING(__m128d, _mm_sub_sd, subsd)
__COMBINING(__m128d, _mm_mul_sd, mulsd)
__COMBINING(__m128d, _mm_div_sd, divsd)
__COMBINING(__m128d, _mm_min_pd, minpd)
__COMBINING(__m128d, _mm_min_sd, minsd)
__COMBINING(__m128d, _mm_max_pd, maxpd)
__COMBINING(__m128d, _mm_max_sd, maxsd)
__COMBINING(__m128d, _mm_sqrt_sd, sqrtsd)
__MAPPING(__m128d, _mm_sqrt_pd, sqrtpd)
__COMBINING(__m128d, _mm_and_pd, andpd)
__COMBINING(__m128d, _mm_andnot_pd, andnpd)
__COMBINING(__m128d, _mm_or_pd, orpd)
__COMBINING(__m128d, _mm_xor_pd, xorpd)
__COMBINING(__m128d, _mm_move_sd, movsd)
__COMBINING(__m128d, _mm_unpackhi_pd, unpckhpd)
__COMBINING(__m128d, _mm_unpacklo_pd, unpcklpd)
__CONVERTING(int, "=r", _mm_movemask_pd, __m128d, "x", movmskpd)
#define _mm_shuffle_pd(a, b, order) __COMBINE_BY(__m128d, shufpd, a, __m128d, "x", b, order)
#define _MM_SHUFFLE2(second, first) ((second) << 1 | (first))
__COMPARISONS(__m128d, pd, sd)

__OPERATOR(__m128i, _mm_add_epi8, __v16qu, +)
__OPERATOR(__m128i, _mm_add_epi16, __v8hu, +)
__OPERATOR(__m128i, _mm_add_epi32, __v4su, +)
__OPERATOR(__m128i, _mm_add_epi64, __v2du, +)
__OPERATOR(__m128i, _mm_sub_epi8, __v16qu, -)
__OPERATOR(__m128i, _mm_sub_epi16, __v8hu, -)
__OPERATOR(__m128i, _mm_sub_epi32, __v4su, -)
__OPERATOR(__m128i, _mm_sub_epi64, __v2du, -)
__OPERATOR(__m128i, _mm_and_si128, __v2du, &)
__OPERATOR(__m128i, _mm_or_si128, __v2du, |)
__OPERATOR(__m128i, _mm_xor_si128, __v2du, ^)
__COMBINING(__m128i, _mm_andnot_si128, pandn)
__COMBINING(__m128i, _mm_adds_epi8, paddsb)
__COMBINING(__m128i, _mm_adds_epi16, paddsw)
__COMBINING(__m128i, _mm_adds_epu8, paddusb)
__COMBINING(__m128i, _mm_adds_epu16, paddusw)
__COMBINING(__m128i, _mm_subs_epi8, psubsb)
__COMBINING(__m128i, _mm_subs_epi16, psubsw)
__COMBINING(__m128i, _mm_subs_epu8, psubusb)
__COMBINING(__m128i, _mm_subs_epu16, psubusw)
__COMBINING(__m128i, _mm_avg_epu8, pavgb)
__COMBINING(__m128i, _mm_avg_epu16, pavgw)
__COMBINING(__m128i, _mm_min_epi16, pminsw)
__COMBINING(__m128i, _mm_min_epu8, pminub)
__COMBINING(__m128i, _mm_max_epi16, pmaxsw)
__COMBINING(__m128i, _mm_max_epu8, pmaxub)
__COMBINING(__m128i, _mm_madd_epi16, pmaddwd)
__COMBINING(__m128i, _mm_mul_epu32, pmuludq)
__COMBINING(__m128i, _mm_mulhi_epi16, pmulhw)
__COMBINING(__m128i, _mm_mulhi_epu16, pmulhuw)
__COMBINING(__m128i, _mm_mullo_epi16, pmullw)
__COMBINING(__m128i, _mm_sad_epu8, psadbw)
__COMBINING(__m128i, _mm_cmpeq_epi8, pcmpeqb)
__COMBINING(__m128i, _mm_cmpeq_epi16, pcmpeqw)
__COMBINING(__m128i, _mm_cmpeq_epi32, pcmpeqd)
__COMBINING(__m128i, _mm_cmpgt_epi8, pcmpgtb)
__COMBINING(__m128i, _mm_cmpgt_epi16, pcmpgtw)
__COMBINING(__m128i, _mm_cmpgt_epi32, pcmpgtd)
__INTRINSIC __m128i _mm_cmplt_epi8(__m128i __a, __m128i __b) { return _mm_cmpgt_epi8(__b, __a); }
__INTRINSIC __m128i _mm_cmplt_epi16(__m128i __a, __m128i __b) { return _mm_cmpgt_epi16(__b, __a); }
__INTRINSIC __m128i _mm_cmplt_epi32(__m128i __a, __m128i __b) { return _mm_cmpgt_epi32(__b, __a); }

__COMBINING(__m128i, _mm_packs_epi16, packsswb)
__COMBINING(__m128i, _mm_packs_epi32, packssdw)
__COMBINING(__m128i, _mm_packus_epi16, packuswb)
__COMBINING(__m128i, _mm_unpacklo_epi8, punpcklbw)
__COMBINING(__m128i, _mm_unpacklo_epi16, punpcklwd)
__COMBINING(__m128i, _mm_unpacklo_epi32, punpckldq)
__COMBINING(__m128i, _mm_unpacklo_epi64, punpcklqdq)
__COMBINING(__m128i, _mm_unpackhi_epi8, punpckhbw)
__COMBINING(__m128i, _mm_unpackhi_epi16, punpckhwd)
__COMBINING(__m128i, _mm_unpackhi_epi32, punpckhdq)
__COMBINING(__m128i, _mm_unpackhi_epi64, punpckhqdq)
__CONVERTING(int, "=r", _mm_movemask_epi8, __m128i, "x", pmovmskb)
__CONVERTING(__m128i, "=x", _mm_move_epi64, __m128i, "x", movq)
#define _mm_shuffle_epi32(a, order) __MAP_BY(__m128i, "=x", pshufd, __m128i, a, order)
#define _mm_shufflehi_epi16(a, order) __MAP_BY(__m128i, "=x", pshufhw, __m128i, a, order)
#define _mm_shufflelo_epi16(a, order) __MAP_BY(__m128i, "=x", pshuflw, __m128i, a, order)
#define _mm_extract_epi16(a, lane) __MAP_BY(int, "=r", pextrw, __m128i, a, lane)
#define _mm_insert_epi16(a, value, lane) __COMBINE_BY(__m128i, pinsrw, a, int, "r", value, lane)

__CONVERTING(__m128d, "=x", _mm_cvtepi32_pd, __m128i, "x", cvtdq2pd)
__CONVERTING(__m128, "=x", _mm_cvtepi32_ps, __m128i, "x", cvtdq2ps)
__CONVERTING(__m128i, "=x", _mm_cvtpd_epi32, __m128d, "x", cvtpd2dq)
__CONVERTING(__m128i, "=x", _mm_cvttpd_epi32, __m128d, "x", cvttpd2dq)
__CONVERTING(__m128i, "=x", _mm_cvtps_epi32, __m128, "x", cvtps2dq)
__CONVERTING(__m128i, "=x", _mm_cvttps_epi32, __m128, "x", cvttps2dq)
__CONVERTING(__m128, "=x", _mm_cvtpd_ps, __m128d, "x", cvtpd2ps)
__CONVERTING(__m128d, "=x", _mm_cvtps_pd, __m128, "x", cvtps2pd)
__CONVERTING(int, "=r", _mm_cvtsd_si32, __m128d, "x", cvtsd2si)
__CONVERTING(long long, "=r", _mm_cvtsd_si64, __m128d, "x", cvtsd2si)
__CONVERTING(int, "=r", _mm_cvttsd_si32, __m128d, "x", cvttsd2si)
__CONVERTING(long long, "=r", _mm_cvttsd_si64, __m128d, "x", cvttsd2si)
__CONVERTING(double, "=x", _mm_cvtsd_f64, __m128d, "x", movapd)
__CONVERTING(int, "=r", _mm_cvtsi128_si32, __m128i, "x", movd)
__CONVERTING(long long, "=r", _mm_cvtsi128_si64, __m128i, "x", movq)
__CONVERTING(__m128i, "=x", _mm_cvtsi32_si128, int, "r", movd)
__CONVERTING(__m128i, "=x", _mm_cvtsi64_si128, long long, "r", movq)
__COMBINING_WITH(__m128, _mm_cvtsd_ss, __m128d, "x", cvtsd2ss)
__COMBINING_WITH(__m128d, _mm_cvtss_sd, __m128, "x", cvtss2sd)
__COMBINING_WITH(__m128d, _mm_cvtsi32_sd, int, "r", cvtsi2sd)
__COMBINING_WITH(__m128d, _mm_cvtsi64_sd, long long, "r", cvtsi2sd)
#define _mm_cvtsi128_si64x _mm_cvtsi128_si64
#define _mm_cvtsi64x_si128 _mm_cvtsi64_si128

/* The count of a shift need not be a constant, though it is quicker if it is. */
#define __SHIFTING(name, lanes, op) \
    __COMBINING(__m128i, _mm_##name##_##lanes, op) \
    __INTRINSIC __m128i _mm_##name##i_##lanes(__m128i __a, int __count) { \
        return _mm_##name##_##lanes(__a, _mm_cvtsi32_si128(__count)); \
    }
__SHIFTING(sll, epi16, psllw)
__SHIFTING(sll, epi32, pslld)
__SHIFTING(sll, epi64, psllq)
__SHIFTING(srl, epi16, psrlw)
__SHIFTING(srl, epi32, psrld)
__SHIFTING(srl, epi64, psrlq)
__SHIFTING(sra, epi16, psraw)
__SHIFTING(sra, epi32, psrad)
#define __SHIFT_BYTES(op, a, count) __extension__({ \
        __m128i __shifted[1] = {(a)}; \
        __asm__(__TWO_OPERANDS(op) : "+x"(*__shifted) : "n"((unsigned char)(count))); \
        *__shifted; \
    })
#define _mm_slli_si128(a, count) __SHIFT_BYTES(pslldq, a, count)
#define _mm_srli_si128(a, count) __SHIFT_BYTES(psrldq, a, count)
#define _mm_bslli_si128 _mm_slli_si128
#define _mm_bsrli_si128 _mm_srli_si128

__INTRINSIC __m128d _mm_setr_pd(double __a, double __b) { return __extension__(__m128d){__a, __b}; }
__INTRINSIC __m128d _mm_set_pd(double __b, double __a) { return _mm_setr_pd(__a, __b); }
__INTRINSIC __m128d _mm_set_sd(double __a) { return _mm_setr_pd(__a, 0); }
__INTRINSIC __m128d _mm_set1_pd(double __a) { return _mm_setr_pd(__a, __a); }
__INTRINSIC __m128d _mm_setzero_pd(void) { return __extension__(__m128d){0}; }
#define _mm_set_pd1 _mm_set1_pd
#define _mm_undefined_pd _mm_setzero_pd

__INTRINSIC __m128i _mm_setzero_si128(void) { return __extension__(__m128i){0}; }
__INTRINSIC __m128i _mm_set_epi64x(long long __b, long long __a) {
    return _mm_unpacklo_epi64(_mm_cvtsi64_si128(__a), _mm_cvtsi64_si128(__b));
}
#define __JOIN(half, whole, low, high) ((whole)(half)(low) | (whole)(half)(high) << 8 * sizeof(half))
__INTRINSIC __m128i _mm_setr_epi32(int __a, int __b, int __c, int __d) {
    return _mm_set_epi64x(__JOIN(unsigned, unsigned long, __c, __d), __JOIN(unsigned, unsigned long, __a, __b));
}
__INTRINSIC __m128i _mm_set_epi32(int __d, int __c, int __b, int __a) { return _mm_setr_epi32(__a, __b, __c, __d); }
#define __SHORTS(low, high) __JOIN(unsigned short, unsigned, low, high)
__INTRINSIC __m128i _mm_setr_epi16(short __a, short __b, short __c, short __d, short __e, short __f, short __g, short __h) {
    return _mm_setr_epi32(__SHORTS(__a, __b), __SHORTS(__c, __d), __SHORTS(__e, __f), __SHORTS(__g, __h));
}
__INTRINSIC __m128i _mm_set_epi16(short __h, short __g, short __f, short __e, short __d, short __c, short __b, short __a) {
    return _mm_setr_epi16(__a, __b, __c, __d, __e, __f, __g, __h);
}
#define __BYTES(low, high) __JOIN(unsigned char, unsigned, low, high)
__INTRINSIC __m128i _mm_setr_epi8(char __a, char __b, char __c, char __d, char __e, char __f, char __g, char __h,
                                  char __i, char __j, char __k, char __l, char __m, char __n, char __o, char __p) {
    return _mm_setr_epi16(__BYTES(__a, __b), __BYTES(__c, __d), __BYTES(__e, __f), __BYTES(__g, __h),
                          __BYTES(__i, __j), __BYTES(__k, __l), __BYTES(__m, __n), __BYTES(__o, __p));
}
__INTRINSIC __m128i _mm_set_epi8(char __p, char __o, char __n, char __m, char __l, char __k, char __j, char __i,
                                 char __h, char __g, char __f, char __e, char __d, char __c, char __b, char __a) {
    return _mm_setr_epi8(__a, __b, __c, __d, __e, __f, __g, __h, __i, __j, __k, __l, __m, __n, __o, __p);
}
__INTRINSIC __m128i _mm_set1_epi64x(long long __a) { return _mm_shuffle_epi32(_mm_cvtsi64_si128(__a), 0x44); }
__INTRINSIC __m128i _mm_set1_epi32(int __a) { return _mm_shuffle_epi32(_mm_cvtsi32_si128(__a), 0); }
__INTRINSIC __m128i _mm_set1_epi16(short __a) { return _mm_set1_epi32((unsigned short)__a * 0x10001u); }
__INTRINSIC __m128i _mm_set1_epi8(char __a) { return _mm_set1_epi32((unsigned char)__a * 0x1010101u); }
#define _mm_undefined_si128 _mm_setzero_si128
#undef __JOIN
#undef __SHORTS
#undef __BYTES

__INTRINSIC __m128d _mm_load_pd(const double *__p) { return *(const __m128d *)__p; }
__INTRINSIC __m128d _mm_loadu_pd(const double *__p) { return *(const __m128d_u *)__p; }
__INTRINSIC __m128d _mm_load_sd(const double *__p) { return _mm_set_sd(*__p); }
__INTRINSIC __m128d _mm_load1_pd(const double *__p) { return _mm_set1_pd(*__p); }
__INTRINSIC __m128d _mm_loadr_pd(const double *__p) { return _mm_setr_pd(__p[1], __p[0]); }
__INTRINSIC __m128d _mm_loadl_pd(__m128d __a, const double *__p) {
    return (__m128d)_mm_loadl_pi((__m128)__a, (const __m64 *)__p);
}
__INTRINSIC __m128d _mm_loadh_pd(__m128d __a, const double *__p) {
    return (__m128d)_mm_loadh_pi((__m128)__a, (const __m64 *)__p);
}
__INTRINSIC __m128i _mm_load_si128(const __m128i *__p) { return *__p; }
__INTRINSIC __m128i _mm_loadu_si128(const __m128i_u *__p) { return *__p; }
__INTRINSIC __m128i _mm_loadu_si16(const void *__p) { return _mm_cvtsi32_si128(*(const __loose_short *)__p & 0xffff); }
__INTRINSIC __m128i _mm_loadu_si32(const void *__p) { return _mm_cvtsi32_si128(*(const __loose_int *)__p); }
__INTRINSIC __m128i _mm_loadu_si64(const void *__p) { return _mm_cvtsi64_si128(*(const __loose_long *)__p); }
__INTRINSIC __m128i _mm_loadl_epi64(const __m128i_u *__p) { return _mm_loadu_si64(__p); }
#define _mm_load_pd1 _mm_load1_pd

__INTRINSIC void _mm_store_pd(double *__p, __m128d __a) { *(__m128d *)__p = __a; }
__INTRINSIC void _mm_storeu_pd(double *__p, __m128d __a) { *(__m128d_u *)__p = __a; }
__INTRINSIC void _mm_store_sd(double *__p, __m128d __a) { *__p = _mm_cvtsd_f64(__a); }
__INTRINSIC void _mm_storeh_pd(double *__p, __m128d __a) { _mm_storeh_pi((__m64 *)__p, (__m128)__a); }
__INTRINSIC void _mm_store1_pd(double *__p, __m128d __a) { _mm_store_pd(__p, _mm_unpacklo_pd(__a, __a)); }
__INTRINSIC void _mm_storer_pd(double *__p, __m128d __a) { _mm_store_pd(__p, _mm_shuffle_pd(__a, __a, 1)); }
__INTRINSIC void _mm_store_si128(__m128i *__p, __m128i __a) { *__p = __a; }
__INTRINSIC void _mm_storeu_si128(__m128i_u *__p, __m128i __a) { *__p = __a; }
__INTRINSIC void _mm_storeu_si16(void *__p, __m128i __a) { *(__loose_short *)__p = _mm_cvtsi128_si32(__a); }
__INTRINSIC void _mm_storeu_si32(void *__p, __m128i __a) { *(__loose_int *)__p = _mm_cvtsi128_si32(__a); }
__INTRINSIC void _mm_storeu_si64(void *__p, __m128i __a) { *(__loose_long *)__p = _mm_cvtsi128_si64(__a); }
__INTRINSIC void _mm_storel_epi64(__m128i_u *__p, __m128i __a) { _mm_storeu_si64(__p, __a); }
__STREAMING(_mm_stream_pd, double, __m128d, "x", movntpd)
__STREAMING(_mm_stream_si128, __m128i, __m128i, "x", movntdq)
__STREAMING(_mm_stream_si32, int, int, "r", movnti)
__STREAMING(_mm_stream_si64, long long, long long, "r", movnti)
__INTRINSIC void _mm_maskmoveu_si128(__m128i __a, __m128i __mask, char *__p) {
    __asm__ __volatile__(__TWO_OPERANDS(maskmovdqu) : : "x"(__a), "x"(__mask), "D"(__p) : "memory");
}
#define _mm_storel_pd _mm_store_sd
#define _mm_store_pd1 _mm_store1_pd

__INTRINSIC void _mm_clflush(const void *__p) {
    __asm__ __volatile__("clflush %0" : : "m"(*(const char *)__p) : "memory");
}
__INTRINSIC void _mm_lfence(void) { __asm__ __volatile__("lfence" : : : "memory"); }
__INTRINSIC void _mm_mfence(void) { __asm__ __volatile__("mfence" : : : "memory"); }

#endif
