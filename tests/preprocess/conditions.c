#define ONE 1
#define HAS(x) defined x
#if -1 < 0 && -1 > 0u && (1 ? -1 : 0u) > 0 && 0xffffffffffffffff > 0 && ~0 == -1 && -8 >> 1 == -4
signedness
#endif
#if 0 && 1 / 0 || 1 || 1 % 0 || (0 ? 1 / 0 : 2)
short_circuit
#endif
#if 2 + 3 * 4 == 14 && (1 << 2 + 1) == 8 && (6 & 3 ^ 1 | 8) == 11 && 7 - 2 - 1 == 4 && (0 ? 1 : 0 ? 2 : 3) == 3
precedence
#endif
#if 'a' == 97 && '\377' < 0 && '\x41' == 'A' && L'\u20ac' == 0x20ac && u'é' == 233 && U'\0' - 1 > 0 && '\n' == 10
characters
#endif
#if 010 == 8 && 0b101 == 5 && 10ULL == 10l && -7 / 2 == -3 && -7 % 2 == -1 && 1u << 63 && !(1 >> 64)
numbers
#endif
#if defined ONE && defined(ONE) && !defined TWO && !TWO && !sizeof && HAS(TWO) == 0 && defined __FILE__
names
#endif
#if 0
    it's not C "here
#   if 1 / 0
#   bogus
#   else
#   endif
    "/*"
    /*
#else
    */
    x # else
    // \
#else
/* a */ /* b
*/ # /* c */ elif ONE
second_group
#elif 1 / 0
#else
#endif
#ifdef TWO
#elifdef THREE
%:elifndef THREE
digraph_elifndef
#endif
#if __has_include(<stddef.h>) && !__has_include("no/such.h") && __has_include(__FILE__)
has_include
#endif
#
