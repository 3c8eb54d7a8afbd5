/* What the formats of printf and scanf have in common. */

#include <stddef.h>

/* Reads digits, and stops growing at the largest int. */
static inline int read_count(const char **format) {
    int count = 0;
    for (int digit; (digit = **format - '0') >= 0 && digit <= 9; ++*format)
        count = count < __INT_MAX__ / 10 ? 10 * count + digit : __INT_MAX__;
    return count;
}

enum length { PLAIN, CHAR, SHORT, LONG, LONG_LONG };

/* `L` counts as `ll`. */
static inline enum length read_length(const char **format) {
    char letter = *(*format)++;
    switch (letter) {
    case 'h': return **format == 'h' ? ++*format, CHAR : SHORT;
    case 'l': return **format == 'l' ? ++*format, LONG_LONG : LONG;
    case 'z': case 't': return LONG;
    case 'j': case 'L': case 'q': return LONG_LONG;
    default: return --*format, PLAIN;
    }
}

static inline void store_integer(void *place, enum length length, long long value) {
    switch (length) {
    case PLAIN: *(int *)place = value; break;
    case CHAR: *(char *)place = value; break;
    case SHORT: *(short *)place = value; break;
    case LONG: *(long *)place = value; break;
    case LONG_LONG: *(long long *)place = value; break;
    }
}
