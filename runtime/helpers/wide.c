/* The longer operations of wide.h. */

#include "wide.h"

wide __wide_left(wide value, int count) {
    if (count > 63) return WIDE(count > 127 ? 0 : value.low << (count - 64), 0);
    return WIDE(value.high << count | value.low >> 1 >> (63 - count), value.low << count);
}

wide __wide_right(wide value, int count) {
    if (count > 63) return WIDE(0, count > 127 ? 0 : value.high >> (count - 64));
    return WIDE(value.high >> count, value.low >> count | value.high << 1 << (63 - count));
}

wide __wide_right_with_trace(wide value, int count) {
    wide kept = __wide_right(value, count);
    kept.low |= is_less(__wide_left(kept, count), value);
    return kept;
}

wide __wide_product(half left, half right) {
#ifdef __SIZEOF_INT128__
    return WIDE((unsigned __int128)left * right >> 64, left * right);
#else
    unsigned a = left >> 32, b = left, c = right >> 32, d = right;
    half first = (half)a * d + ((half)b * d >> 32), second = (half)b * c + (unsigned)first;
    return WIDE((half)a * c + (first >> 32) + (second >> 32), left * right);
#endif
}
