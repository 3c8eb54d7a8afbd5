/* Integers of two machine words, which libgcc calls "ti" on a 64-bit target and "di" on a 32-bit one. */

typedef unsigned long word;

#ifdef __LP64__
typedef unsigned __int128 twin;
typedef __int128 signed_twin;
#define ON_TWINS(operation, operands) __##operation##ti##operands
#else
typedef unsigned long long twin;
typedef long long signed_twin;
#define ON_TWINS(operation, operands) __##operation##di##operands
#endif

enum { WORD_BITS = 8 * sizeof(word) };

static inline word high(twin value) { return (word)(value >> WORD_BITS); }
static inline twin join(word upper, word lower) { return (twin)upper << WORD_BITS | lower; }
static inline twin magnitude(signed_twin value) { return value < 0 ? -(twin)value : (twin)value; }

/* `value` is not zero. */
static inline int leading_zeros(twin value) {
    return high(value) ? __builtin_clzl(high(value)) : WORD_BITS + __builtin_clzl((word)value);
}
