/* Square roots. */

#include "../../helpers/real.h"
#include "types.h"

/* In root_instruction.S. */
float __rootf(float);
double __root(double);
#if LDBL_MANT_DIG == 64
long double __rootl(long double);
#elif LDBL_MANT_DIG == 53
#define __rootl __root
#else
#define __rootl(x) PACK(long double, __soft_root(UNPACK(x)))
#endif

#define ROOT(T, S, P) \
    T sqrt##S(T x) { \
        if (isless(x, 0)) errno = EDOM; \
        return __root##S(x); \
    }

FOR_EACH_TYPE(ROOT)
