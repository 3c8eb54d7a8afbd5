/* Every x86 intrinsic that vitric has: SSE through SSE4.2, AES, PCLMUL, POPCNT, LZCNT, BMI1 and BMI2. */
#ifndef _IMMINTRIN_H_INCLUDED
#define _IMMINTRIN_H_INCLUDED

#include <smmintrin.h>
#include <wmmintrin.h>

#define __BIT_MIXING(type, name, op) \
    __INTRINSIC type name(type __a, type __b) { \
        type __r; \
        __asm__(__THREE_OPERANDS(op) : "=r"(__r) : "r"(__a), "r"(__b)); \
        return __r; \
    }
#define __BIT_INTRINSICS(type, suffix) \
    __CONVERTING(type, "=r", _lzcnt_##suffix, type, "r", lzcnt) \
    __CONVERTING(type, "=r", _tzcnt_##suffix, type, "r", tzcnt) \
    __INTRINSIC type _andn_##suffix(type __a, type __b) { return ~__a & __b; } \
    __INTRINSIC type _blsi_##suffix(type __a) { return __a & -__a; } \
    __INTRINSIC type _blsmsk_##suffix(type __a) { return __a ^ (__a - 1); } \
    __INTRINSIC type _blsr_##suffix(type __a) { return __a & (__a - 1); } \
    __BIT_MIXING(type, __bextr_##suffix, bextr) \
    __INTRINSIC type _bextr_##suffix(type __a, unsigned __start, unsigned __count) { \
        return __bextr_##suffix(__a, (__start & 0xff) | (__count & 0xff) << 8); \
    } \
    __BIT_MIXING(type, _bzhi_##suffix, bzhi) \
    __BIT_MIXING(type, _pdep_##suffix, pdep) \
    __BIT_MIXING(type, _pext_##suffix, pext) \
    __INTRINSIC unsigned char _addcarry_##suffix(unsigned char __carry, type __a, type __b, type *__sum) { \
        return __builtin_add_overflow((unsigned __int128)__a + __b, __carry != 0, __sum); \
    } \
    __INTRINSIC unsigned char _subborrow_##suffix(unsigned char __borrow, type __a, type __b, type *__difference) { \
        return __builtin_sub_overflow((__int128)__a - __b, __borrow != 0, __difference); \
    }
__BIT_INTRINSICS(unsigned, u32)
__BIT_INTRINSICS(unsigned long long, u64)
#define __andn_u32 _andn_u32
#define __andn_u64 _andn_u64
#define __blsi_u32 _blsi_u32
#define __blsi_u64 _blsi_u64
#define __blsmsk_u32 _blsmsk_u32
#define __blsmsk_u64 _blsmsk_u64
#define __blsr_u32 _blsr_u32
#define __blsr_u64 _blsr_u64
#define __tzcnt_u32 _tzcnt_u32
#define __tzcnt_u64 _tzcnt_u64
#define __lzcnt32 _lzcnt_u32
#define __lzcnt64 _lzcnt_u64

__INTRINSIC unsigned long long _mulx_u64(unsigned long long __a, unsigned long long __b, unsigned long long *__high) {
    unsigned __int128 __product = (unsigned __int128)__a * __b;
    *__high = __product >> 64;
    return __product;
}

__INTRINSIC long long _xgetbv(unsigned __register) {
    unsigned __low, __high;
    __asm__ __volatile__("xgetbv" : "=a"(__low), "=d"(__high) : "c"(__register));
    return (unsigned long long)__high << 32 | __low;
}

__INTRINSIC unsigned long long __rdtsc(void) {
    unsigned __low, __high;
    __asm__ __volatile__("rdtsc" : "=a"(__low), "=d"(__high));
    return (unsigned long long)__high << 32 | __low;
}

__INTRINSIC unsigned long long __rdtscp(unsigned *__processor) {
    unsigned __low, __high;
    __asm__ __volatile__("rdtscp" : "=a"(__low), "=d"(__high), "=c"(*__processor));
    return (unsigned long long)__high << 32 | __low;
}
#define _rdtsc __rdtsc
#define _rdtscp __rdtscp
#define _bswap __builtin_bswap32
#define _bswap64 __builtin_bswap64
#define _popcnt32 _mm_popcnt_u32
#define _popcnt64 _mm_popcnt_u64

#endif
