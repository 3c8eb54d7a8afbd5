/* Operations that vitric generates in line, but that other compilers' objects may call. */

#include "wide.h"

signed_wide __ashlti3(signed_wide value, int count) { return (wide)value << count; }
signed_wide __ashrti3(signed_wide value, int count) { return value >> count; }
wide __lshrti3(wide value, int count) { return value >> count; }
wide __multi3(wide left, wide right) { return left * right; }
wide __negti2(wide value) { return -value; }

/* Counts in pairs, then in nibbles, then sums the bytes. */
static int count_ones(half value) {
    value -= value >> 1 & 0x5555555555555555;
    value = (value & 0x3333333333333333) + (value >> 2 & 0x3333333333333333);
    return ((value + (value >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56;
}

int __popcountsi2(unsigned value) { return count_ones(value); }
int __popcountdi2(half value) { return count_ones(value); }
int __popcountti2(wide value) { return count_ones(high(value)) + count_ones((half)value); }
int __paritydi2(half value) { return count_ones(value) & 1; }
int __clzti2(wide value) { return leading_zeros(value); }
int __ctzti2(wide value) { return 127 - leading_zeros(value & -value); }

int __clrsbdi2(long long value) {
    half differing = value < 0 ? ~value : value;
    return differing ? __builtin_clzll(differing) - 1 : 63;
}
