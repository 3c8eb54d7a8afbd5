/* Magnitudes and quotients. */

#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

#define FOR_TYPE(T, prefix) \
    T prefix##abs(T value) { return value < 0 ? -value : value; } \
    prefix##div_t prefix##div(T dividend, T divisor) { return (prefix##div_t){dividend / divisor, dividend % divisor}; }

FOR_TYPE(int, )
FOR_TYPE(long, l)
FOR_TYPE(long long, ll)
FOR_TYPE(intmax_t, imax)

int ffs(int value) { return __builtin_ffs(value); }
