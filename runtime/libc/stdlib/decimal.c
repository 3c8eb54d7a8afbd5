/* See decimal.h. */

#include "decimal.h"

void __decimal_multiply_add(struct decimal *number, unsigned factor, unsigned addend) {
    unsigned carry = addend;
    for (int i = 0; i < number->count; i++) {
        half product = (half)number->limbs[i] * factor + carry;
        carry = product / LIMB;
        number->limbs[i] = (unsigned)product - carry * LIMB;
    }
    for (; carry; carry /= LIMB) number->limbs[number->count++] = carry % LIMB;
}

int __decimal_scale(struct decimal *number, int exponent) {
    for (int rest = exponent < 0 ? -exponent : exponent; rest;) {
        unsigned factor = 1;
        for (; rest && factor < 1 << 28; rest--) factor *= exponent < 0 ? 5 : 2;
        __decimal_multiply_add(number, factor, 0);
    }
    return exponent < 0 ? exponent : 0;
}

int __decimal_digits(const struct decimal *number, char *digits) {
    if (!number->count) return 0;
    int count = (number->count - 1) * LIMB_DIGITS;
    for (unsigned top = number->limbs[number->count - 1]; top; top /= 10) count++;
    for (int i = 0, place = count; place; i++) {
        unsigned limb = number->limbs[i];
        for (int n = 0; n < LIMB_DIGITS && place; n++, limb /= 10) digits[--place] = limb % 10;
    }
    return count;
}
