/* 128-bit integers and their halves. */

typedef unsigned long long half;
typedef unsigned __int128 wide;
typedef __int128 signed_wide;

static inline half high(wide value) { return (half)(value >> 64); }
static inline wide join(half upper, half lower) { return (wide)upper << 64 | lower; }
static inline wide magnitude(signed_wide value) { return value < 0 ? -(wide)value : (wide)value; }

/* `value` is not zero. */
static inline int leading_zeros(wide value) {
    return high(value) ? __builtin_clzll(high(value)) : 64 + __builtin_clzll((half)value);
}
