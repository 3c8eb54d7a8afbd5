/* For functions that are written once for all three types. */

#include <errno.h>
#include <float.h>
#include <math.h>

/* The type, the suffix of its functions, and the prefix of its macros in <float.h>. */
#define FOR_EACH_TYPE(DEFINE) DEFINE(float, f, FLT) DEFINE(double, , DBL) DEFINE(long double, l, LDBL)
