/* Sine, cosine and tangent. */

#include "pair.h"

/* sin(x + quarters * pi/2), for |x| up to a little more than pi/4. */
static pair small_sine(pair x, unsigned quarters) {
    static const double sine[] = {
        1 / 120., -1 / 5040., 1 / 362880., -1 / 39916800., 1 / 6227020800., -1 / 1307674368000., 1 / 355687428096000.,
        -1 / 121645100408832000.,
    };
    static const double cosine[] = {
        1 / 24., -1 / 720., 1 / 40320., -1 / 3628800., 1 / 479001600., -1 / 87178291200., 1 / 20922789888000.,
        -1 / 6402373705728000.,
    };
    /* The second term is 1/6 or 1/2, as a pair. */
    pair square = multiply(x, x);
    pair second = quarters & 1 ? EXACT(-0.5) : (pair){-0x1.5555555555555p-3, -0x1.5555555555555p-57};
    double rest = square.high * POLYNOMIAL(square.high, *(quarters & 1 ? &cosine : &sine));
    pair change = multiply(square, ordered_sum(second.high, second.low + rest));
    pair result = quarters & 1 ? add(EXACT(1), change) : add(x, multiply(x, change));
    return quarters & 2 ? negative(result) : result;
}

/* The bits of 2/pi, after two words of zeros. */
static const unsigned two_over_pi[] = {
    0x00000000, 0x00000000, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab,
    0xdebbc561, 0xb7246e3a, 0x424dd2e0, 0x06492eea, 0x09d1921c, 0xfe1deb1c, 0xb129a73e, 0xe88235f5, 0x2ebb4484,
    0xe99c7026, 0xb45f7e41, 0x3991d639, 0x835339f4, 0x9c845f8b, 0xbdf9283b, 0x1ff897ff, 0xde05980f, 0xef2f118b,
    0x5a0a6d1f, 0x6d367ecf, 0x27cb09b7, 0x4f463f66, 0x9e5fea2d, 0x7527bac7, 0xebe5f17b, 0x3d0739f7, 0x8a5292ea,
    0x6bfb5fb1, 0x1f8d5d08, 0x56033046, 0xfc7b6bab, 0xf0cfbc20,
};

/* Multiplies by just those bits of 2/pi that affect the fraction and the last two whole bits (Payne and Hanek). */
static pair reduce_large(double x, unsigned *quarters) {
    enum { WORDS = 7 };
    unsigned long long significand = (union twice){x}.bits << 11 >> 11 | 1ull << 52;
    unsigned factor[2] = {significand, significand >> 32}, window[WORDS], total[WORDS] = {0};
    int first_bit = exponent_of(x) - 52 - 2 + 64;
    for (int i = 0; i < WORDS; i++) {
        const unsigned *bits = two_over_pi + first_bit / 32 + WORDS - 1 - i;
        window[i] = ((unsigned long long)bits[0] << 32 | bits[1]) << first_bit % 32 >> 32;
    }
    for (int j = 0; j < 2; j++) {
        unsigned long long carry = 0;
        for (int i = 0; i + j < WORDS; i++, carry >>= 32)
            total[i + j] = carry += (unsigned long long)window[i] * factor[j] + total[i + j];
    }
    *quarters = (total[WORDS - 1] + (1 << 29)) >> 30;
    pair fraction = EXACT((int)(total[WORDS - 1] - (*quarters << 30)) * 0x1p-30);
    for (int i = 1; i < WORDS; i++) fraction = add(fraction, EXACT(total[WORDS - 1 - i] * two_to(-30 - 32 * i)));
    return multiply(fraction, scaled(PI, 0.5));
}

/* Splits x, which is not negative, into quarter turns and a rest. */
static pair reduce(double x, unsigned *quarters) {
    /* pi/2, in parts so short that their multiples are exact */
    static const double quarter[] = {0x1.921fb544p+0, 0x1.0b4611a6p-34, 0x1.3198a2ep-69, 0x1.b839a252049c1p-104};
    if (x > 0x1p20) return reduce_large(x, quarters);
    int count = *quarters = nearest(x * M_2_PI);
    if (!count) return EXACT(x);
    return add(sum(x - count * quarter[0], -count * quarter[1]), (pair){-count * quarter[2], -count * quarter[3]});
}

static double shifted_sine(double x, unsigned shift) {
    if (!isfinite(x)) return outside_domain(x);
    unsigned quarters;
    pair rest = reduce(size_of(x), &quarters);
    return small_sine(rest, quarters + shift).high;
}

double sin(double x) { return size_of(x) < 0x1p-30 ? x : shifted_sine(x, x < 0 ? 2 : 0); }
double cos(double x) { return shifted_sine(x, 1); }

double tan(double x) {
    if (!isfinite(x)) return outside_domain(x);
    if (size_of(x) < 0x1p-30) return x;
    unsigned quarters;
    pair rest = reduce(size_of(x), &quarters);
    return with_sign_of(x, divide(small_sine(rest, quarters), small_sine(rest, quarters + 1)).high);
}

/* gcc's objects call these for a sine and a cosine of one angle. */
void sincos(double x, double *sine, double *cosine) { *sine = sin(x), *cosine = cos(x); }
void sincosf(float x, float *sine, float *cosine) { *sine = sin(x), *cosine = cos(x); }
