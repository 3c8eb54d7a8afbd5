/* Large whole numbers in base ten, for exact conversions to and from binary floating point.

   Dividing by two is multiplying by five and moving the point, so multiplication is all that is needed. */

#include "../../helpers/real.h"

/* No number that lies halfway between two `long double` values has more significant digits. */
enum { MOST_DIGITS = __LDBL_MANT_DIG__ > 53 ? 11700 : 800, LIMB_DIGITS = 9, LIMB = 1000000000 };

struct decimal {
    int count;
    /* The least significant first. Scaling an input can double its length. */
    unsigned limbs[(2 * MOST_DIGITS + 2000) / LIMB_DIGITS];
};

void __decimal_multiply_add(struct decimal *number, unsigned factor, unsigned addend);
/* Multiplies by 2^exponent, apart from a power of ten, whose exponent is returned. */
int __decimal_scale(struct decimal *number, int exponent);
/* Writes the digits' values, the most significant first, and returns how many there are. */
int __decimal_digits(const struct decimal *number, char *digits);
