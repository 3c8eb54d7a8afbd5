/* Unsigned integers of 128 bits, for targets with and without `__int128`. */

typedef unsigned long long half;

/* In the order of memory. */
typedef struct {
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    half high, low;
#else
    half low, high;
#endif
} wide;

#define WIDE(upper, lower) ((wide){.high = (upper), .low = (lower)})
#define TOP_BIT (1ull << 63)

static inline int is_zero(wide value) { return !(value.high | value.low); }
static inline int is_less(wide a, wide b) { return a.high != b.high ? a.high < b.high : a.low < b.low; }
static inline wide plus(wide a, wide b) { return WIDE(a.high + b.high + (a.low + b.low < a.low), a.low + b.low); }
static inline wide minus(wide a, wide b) { return WIDE(a.high - b.high - (a.low < b.low), a.low - b.low); }
static inline wide doubled(wide value) { return WIDE(value.high << 1 | value.low >> 63, value.low << 1); }
static inline wide halved(wide value) { return WIDE(value.high >> 1, value.high << 63 | value.low >> 1); }

/* A count may exceed the width. */
wide __wide_left(wide value, int count);
wide __wide_right(wide value, int count);
/* Shifts right, and sets the lowest bit if any set bit is lost. */
wide __wide_right_with_trace(wide value, int count);
wide __wide_product(half left, half right);
