/* SSE: four floats. There are no MMX intrinsics; __m64 only names eight bytes in memory. */
#ifndef _XMMINTRIN_H_INCLUDED
#define _XMMINTRIN_H_INCLUDED

#include <mm_malloc.h>
#include <simd-support.h>

typedef int __m64 __attribute__((__vector_size__(8), __may_alias__));
typedef float __m128 __attribute__((__vector_size__(16), __may_alias__));
typedef float __m128_u __attribute__((__vector_size__(16), __may_alias__, __aligned__(1)));

__OPERATOR(__m128, _mm_add_ps, __v4sf, +)
__OPERATOR(__m128, _mm_sub_ps, __v4sf, -)
__OPERATOR(__m128, _mm_mul_ps, __v4sf, *)
__OPERATOR(__m128, _mm_div_ps, __v4sf, /)
__COMBINING(__m128, _mm_add_ss, addss)
__COMBINING(__m128, _mm_sub_ss, subss)
__COMBINING(__m128, _mm_mul_ss, mulss)
__COMBINING(__m128, _mm_div_ss, divss)
__COMBINING(__m128, _mm_min_ps, minps)
__COMBINING(__m128, _mm_min_ss, minss)
__COMBINING(__m128, _mm_max_ps, maxps)
__COMBINING(__m128, _mm_max_ss, maxss)
__MAPPING(__m128, _mm_sqrt_ps, sqrtps)
__MAPPING(__m128, _mm_rcp_ps, rcpps)
__MAPPING(__m128, _mm_rsqrt_ps, rsqrtps)
__MAPPING_LOW(__m128, _mm_sqrt_ss, sqrtss)
__MAPPING_LOW(__m128, _mm_rcp_ss, rcpss)
__MAPPING_LOW(__m128, _mm_rsqrt_ss, rsqrtss)
__COMBINING(__m128, _mm_and_ps, andps)
__COMBINING(__m128, _mm_andnot_ps, andnps)
__COMBINING(__m128, _mm_or_ps, orps)
__COMBINING(__m128, _mm_xor_ps, xorps)

__COMBINING(__m128, _mm_move_ss, movss)
__COMBINING(__m128, _mm_movehl_ps, movhlps)
__COMBINING(__m128, _mm_movelh_ps, movlhps)
__COMBINING(__m128, _mm_unpackhi_ps, unpckhps)
__COMBINING(__m128, _mm_unpacklo_ps, unpcklps)
__CONVERTING(int, "=r", _mm_movemask_ps, __m128, "x", movmskps)
#define _mm_shuffle_ps(a, b, order) __COMBINE_BY(__m128, shufps, a, __m128, "x", b, order)
#define _MM_SHUFFLE(fourth, third, second, first) ((fourth) << 6 | (third) << 4 | (second) << 2 | (first))

/* Every comparison, for vectors with the suffix `all` and for lowest lanes with the suffix `low`. */
#define __COMPARISON(type, all, low, name, predicate) \
    __INTRINSIC type _mm_cmp##name##_##all(type __a, type __b) { \
        return __COMBINE_BY(type, cmp##all, __a, type, "x", __b, predicate); \
    } \
    __INTRINSIC type _mm_cmp##name##_##low(type __a, type __b) { \
        return __COMBINE_BY(type, cmp##low, __a, type, "x", __b, predicate); \
    }
#define __MIRRORED(type, all, low, name, mirror) \
    __INTRINSIC type _mm_cmp##name##_##all(type __a, type __b) { return _mm_cmp##mirror##_##all(__b, __a); } \
    __INTRINSIC type _mm_cmp##name##_##low(type __a, type __b) { \
        return _mm_move_##low(__a, _mm_cmp##mirror##_##low(__b, __a)); \
    }
#define __FLAG_COMPARISON(type, low, name, op) \
    __INTRINSIC int _mm_comi##name##_##low(type __a, type __b) { return __a[0] op __b[0]; } \
    __INTRINSIC int _mm_ucomi##name##_##low(type __a, type __b) { return __a[0] op __b[0]; }
#define __COMPARISONS(type, all, low) \
    __COMPARISON(type, all, low, eq, 0) __COMPARISON(type, all, low, lt, 1) \
    __COMPARISON(type, all, low, le, 2) __COMPARISON(type, all, low, unord, 3) \
    __COMPARISON(type, all, low, neq, 4) __COMPARISON(type, all, low, nlt, 5) \
    __COMPARISON(type, all, low, nle, 6) __COMPARISON(type, all, low, ord, 7) \
    __MIRRORED(type, all, low, gt, lt) __MIRRORED(type, all, low, ge, le) \
    __MIRRORED(type, all, low, ngt, nlt) __MIRRORED(type, all, low, nge, nle) \
    __FLAG_COMPARISON(type, low, eq, ==) __FLAG_COMPARISON(type, low, neq, !=) \
    __FLAG_COMPARISON(type, low, lt, <) __FLAG_COMPARISON(type, low, le, <=) \
    __FLAG_COMPARISON(type, low, gt, >) __FLAG_COMPARISON(type, low, ge, >=)
__COMPARISONS(__m128, ps, ss)

__CONVERTING(int, "=r", _mm_cvtss_si32, __m128, "x", cvtss2si)
__CONVERTING(long long, "=r", _mm_cvtss_si64, __m128, "x", cvtss2si)
__CONVERTING(int, "=r", _mm_cvttss_si32, __m128, "x", cvttss2si)
__CONVERTING(long long, "=r", _mm_cvttss_si64, __m128, "x", cvttss2si)
__COMBINING_WITH(__m128, _mm_cvtsi32_ss, int, "r", cvtsi2ss)
__COMBINING_WITH(__m128, _mm_cvtsi64_ss, long long, "r", cvtsi2ss)
__CONVERTING(float, "=x", _mm_cvtss_f32, __m128, "x", movaps)
#define _mm_cvt_ss2si _mm_cvtss_si32
#define _mm_cvtt_ss2si _mm_cvttss_si32
#define _mm_cvt_si2ss _mm_cvtsi32_ss

__INTRINSIC __m128 _mm_setr_ps(float __a, float __b, float __c, float __d) {
    return __extension__(__m128){__a, __b, __c, __d};
}
__INTRINSIC __m128 _mm_set_ps(float __d, float __c, float __b, float __a) { return _mm_setr_ps(__a, __b, __c, __d); }
__INTRINSIC __m128 _mm_setzero_ps(void) { return __extension__(__m128){0}; }
__INTRINSIC __m128 _mm_set_ss(float __a) {
    __m128 __r = _mm_setzero_ps();
    __asm__(__TWO_OPERANDS(movss) : "+x"(__r) : "x"(__a));
    return __r;
}
__INTRINSIC __m128 _mm_set1_ps(float __a) {
    __m128 __low = _mm_set_ss(__a);
    return _mm_shuffle_ps(__low, __low, 0);
}
#define _mm_set_ps1 _mm_set1_ps
#define _mm_undefined_ps _mm_setzero_ps

__INTRINSIC __m128 _mm_load_ps(const float *__p) { return *(const __m128 *)__p; }
__INTRINSIC __m128 _mm_loadu_ps(const float *__p) { return *(const __m128_u *)__p; }
__INTRINSIC __m128 _mm_load_ss(const float *__p) { return _mm_set_ss(*__p); }
__INTRINSIC __m128 _mm_load1_ps(const float *__p) { return _mm_set1_ps(*__p); }
__INTRINSIC __m128 _mm_loadr_ps(const float *__p) { return _mm_shuffle_ps(_mm_load_ps(__p), _mm_load_ps(__p), 0x1b); }
__INTRINSIC __m128 _mm_loadl_pi(__m128 __a, const __m64 *__p) {
    __asm__(__TWO_OPERANDS(movlps) : "+x"(__a) : "m"(*__p));
    return __a;
}
__INTRINSIC __m128 _mm_loadh_pi(__m128 __a, const __m64 *__p) {
    __asm__(__TWO_OPERANDS(movhps) : "+x"(__a) : "m"(*__p));
    return __a;
}
#define _mm_load_ps1 _mm_load1_ps

__INTRINSIC void _mm_store_ps(float *__p, __m128 __a) { *(__m128 *)__p = __a; }
__INTRINSIC void _mm_storeu_ps(float *__p, __m128 __a) { *(__m128_u *)__p = __a; }
__INTRINSIC void _mm_store_ss(float *__p, __m128 __a) { *__p = _mm_cvtss_f32(__a); }
__INTRINSIC void _mm_store1_ps(float *__p, __m128 __a) { _mm_storeu_ps(__p, _mm_shuffle_ps(__a, __a, 0)); }
__INTRINSIC void _mm_storer_ps(float *__p, __m128 __a) { _mm_store_ps(__p, _mm_shuffle_ps(__a, __a, 0x1b)); }
__INTRINSIC void _mm_storel_pi(__m64 *__p, __m128 __a) { __asm__(__TWO_OPERANDS(movlps) : "=m"(*__p) : "x"(__a)); }
__INTRINSIC void _mm_storeh_pi(__m64 *__p, __m128 __a) { __asm__(__TWO_OPERANDS(movhps) : "=m"(*__p) : "x"(__a)); }
__STREAMING(_mm_stream_ps, float, __m128, "x", movntps)
#define _mm_store_ps1 _mm_store1_ps

#define _MM_TRANSPOSE4_PS(a, b, c, d) do { \
        __m128 __ab_low = _mm_unpacklo_ps(a, b), __cd_low = _mm_unpacklo_ps(c, d); \
        __m128 __ab_high = _mm_unpackhi_ps(a, b), __cd_high = _mm_unpackhi_ps(c, d); \
        (a) = _mm_movelh_ps(__ab_low, __cd_low), (b) = _mm_movehl_ps(__cd_low, __ab_low); \
        (c) = _mm_movelh_ps(__ab_high, __cd_high), (d) = _mm_movehl_ps(__cd_high, __ab_high); \
    } while (0)

enum _mm_hint { _MM_HINT_NTA, _MM_HINT_T2, _MM_HINT_T1, _MM_HINT_T0, _MM_HINT_ET1 = 6, _MM_HINT_ET0 };
#define _mm_prefetch(address, hint) __builtin_prefetch(address, (hint) >> 2, (hint) & 3)
__INTRINSIC void _mm_sfence(void) { __asm__ __volatile__("sfence" : : : "memory"); }
__INTRINSIC void _mm_pause(void) { __asm__ __volatile__("pause" : : : "memory"); }

__INTRINSIC unsigned _mm_getcsr(void) {
    unsigned __r;
    __asm__ __volatile__("stmxcsr %0" : "=m"(__r));
    return __r;
}
__INTRINSIC void _mm_setcsr(unsigned __a) { __asm__ __volatile__("ldmxcsr %0" : : "m"(__a) : "memory"); }

#define _MM_EXCEPT_INVALID 0x0001
#define _MM_EXCEPT_DENORM 0x0002
#define _MM_EXCEPT_DIV_ZERO 0x0004
#define _MM_EXCEPT_OVERFLOW 0x0008
#define _MM_EXCEPT_UNDERFLOW 0x0010
#define _MM_EXCEPT_INEXACT 0x0020
#define _MM_EXCEPT_MASK 0x003f
#define _MM_MASK_INVALID 0x0080
#define _MM_MASK_DENORM 0x0100
#define _MM_MASK_DIV_ZERO 0x0200
#define _MM_MASK_OVERFLOW 0x0400
#define _MM_MASK_UNDERFLOW 0x0800
#define _MM_MASK_INEXACT 0x1000
#define _MM_MASK_MASK 0x1f80
#define _MM_ROUND_NEAREST 0x0000
#define _MM_ROUND_DOWN 0x2000
#define _MM_ROUND_UP 0x4000
#define _MM_ROUND_TOWARD_ZERO 0x6000
#define _MM_ROUND_MASK 0x6000
#define _MM_FLUSH_ZERO_OFF 0x0000
#define _MM_FLUSH_ZERO_ON 0x8000
#define _MM_FLUSH_ZERO_MASK 0x8000

#define __SET_CONTROL(mask, bits) _mm_setcsr((_mm_getcsr() & ~(mask)) | (bits))
#define _MM_GET_EXCEPTION_STATE() (_mm_getcsr() & _MM_EXCEPT_MASK)
#define _MM_GET_EXCEPTION_MASK() (_mm_getcsr() & _MM_MASK_MASK)
#define _MM_GET_ROUNDING_MODE() (_mm_getcsr() & _MM_ROUND_MASK)
#define _MM_GET_FLUSH_ZERO_MODE() (_mm_getcsr() & _MM_FLUSH_ZERO_MASK)
#define _MM_SET_EXCEPTION_STATE(bits) __SET_CONTROL(_MM_EXCEPT_MASK, bits)
#define _MM_SET_EXCEPTION_MASK(bits) __SET_CONTROL(_MM_MASK_MASK, bits)
#define _MM_SET_ROUNDING_MODE(bits) __SET_CONTROL(_MM_ROUND_MASK, bits)
#define _MM_SET_FLUSH_ZERO_MODE(bits) __SET_CONTROL(_MM_FLUSH_ZERO_MASK, bits)

/* Programs count on this header for SSE2 too. */
#include <emmintrin.h>

#endif
