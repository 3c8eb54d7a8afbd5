/* The bits of the floating-point status and control word, for <fenv.h>. */

#if defined __arm__
#define FE_INVALID 1
#define FE_DIVBYZERO 2
#define FE_OVERFLOW 4
#define FE_UNDERFLOW 8
#define FE_INEXACT 16
#define FE_UPWARD 0x400000
#define FE_DOWNWARD 0x800000
#define FE_TOWARDZERO 0xc00000
#elif defined __sparc__
#define FE_INVALID 0x200
#define FE_DIVBYZERO 0x40
#define FE_OVERFLOW 0x100
#define FE_UNDERFLOW 0x80
#define FE_INEXACT 0x20
#define FE_UPWARD (-0x7fffffff - 1)
#define FE_DOWNWARD (-0x40000000)
#define FE_TOWARDZERO 0x40000000
#else
#define FE_INVALID 1
#define FE_DIVBYZERO 4
#define FE_OVERFLOW 8
#define FE_UNDERFLOW 16
#define FE_INEXACT 32
#define FE_UPWARD 0x800
#define FE_DOWNWARD 0x400
#define FE_TOWARDZERO 0xc00
#endif
