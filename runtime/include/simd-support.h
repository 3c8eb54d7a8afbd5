/* What the x86 intrinsics headers are written with.

   Most intrinsics are one instruction, in an inline function. One that takes an immediate is a macro, so that the
   constant reaches the instruction without optimisation. */
#ifndef __VITRIC_SIMD_SUPPORT_H
#define __VITRIC_SIMD_SUPPORT_H

#ifndef __SSE2__
#error "the x86 intrinsics exist only on x86-64"
#endif

#define __INTRINSIC static __inline__ __attribute__((__always_inline__))

/* Templates in both syntaxes. Operand 0 is the destination. */
#define __TWO_OPERANDS(op) #op " {%1, %0|%0, %1}"
#define __THREE_OPERANDS(op) #op " {%2, %1, %0|%0, %1, %2}"

#define __OPERATOR(type, name, lanes, op) \
    __INTRINSIC type name(type __a, type __b) { return (type)((lanes)__a op(lanes) __b); }

#define __COMBINING(type, name, op) __COMBINING_WITH(type, name, type, "x", op)
#define __COMBINING_WITH(type, name, other, place, op) \
    __INTRINSIC type name(type __a, other __b) { __asm__(__TWO_OPERANDS(op) : "+x"(__a) : place(__b)); return __a; }

#define __MAPPING(type, name, op) __CONVERTING(type, "=x", name, type, "x", op)
#define __CONVERTING(result, to, name, type, from, op) \
    __INTRINSIC result name(type __a) { result __r; __asm__(__TWO_OPERANDS(op) : to(__r) : from(__a)); return __r; }

/* Changes only the lowest lane. */
#define __MAPPING_LOW(type, name, op) \
    __INTRINSIC type name(type __a) { __asm__(#op " %0, %0" : "+x"(__a)); return __a; }

/* Gives a condition that comparing two vectors leaves in the flags. */
#define __TESTING(type, name, op, condition) \
    __INTRINSIC int name(type __a, type __b) { \
        unsigned char __r; \
        __asm__(#op " {%2, %1|%1, %2}\n\tset" #condition " %0" : "=r"(__r) : "x"(__a), "x"(__b)); \
        return __r; \
    }

#define __STREAMING(name, target, type, from, op) \
    __INTRINSIC void name(target *__p, type __a) { __asm__(__TWO_OPERANDS(op) : "=m"(*(type *)__p) : from(__a)); }

#define __CASTING(result, name, type) __INTRINSIC result name(type __a) { return (result)__a; }

#define __COMBINE_BY(type, op, a, other, place, b, byte) __extension__({ \
        struct { type __first; other __second; } __v = {(a), (b)}; \
        __asm__(__THREE_OPERANDS(op) : "+x"(__v.__first) : place(__v.__second), "n"((unsigned char)(byte))); \
        __v.__first; \
    })

#define __MAP_BY(result, to, op, type, a, byte) __extension__({ \
        result __r; \
        __asm__(__THREE_OPERANDS(op) : to(__r) : "x"((type)(a)), "n"((unsigned char)(byte))); \
        __r; \
    })

#define __VECTOR(name, lane) typedef lane name __attribute__((__vector_size__(16)))
__VECTOR(__v16qi, char);
__VECTOR(__v16qu, unsigned char);
__VECTOR(__v8hi, short);
__VECTOR(__v8hu, unsigned short);
__VECTOR(__v4si, int);
__VECTOR(__v4su, unsigned);
__VECTOR(__v2di, long long);
__VECTOR(__v2du, unsigned long long);
__VECTOR(__v4sf, float);
__VECTOR(__v2df, double);
#undef __VECTOR

typedef short __loose_short __attribute__((__may_alias__, __aligned__(1)));
typedef int __loose_int __attribute__((__may_alias__, __aligned__(1)));
typedef long long __loose_long __attribute__((__may_alias__, __aligned__(1)));

#endif
