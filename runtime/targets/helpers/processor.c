/* What __builtin_cpu_supports and __builtin_cpu_is read, laid out as gcc's and clang's objects expect it. */

#if defined __x86_64__ || defined __i386__
#include <cpuid.h>

struct { unsigned maker, type, subtype, features; } __cpu_model;

enum { INTEL = 1, AMD, OTHER };
enum word { BASIC_C, BASIC_D, SEVENTH_B, SEVENTH_C, SEVENTH_D, EXTENDED_C, WORDS };
/* The registers that the system must save for a feature to be usable. */
enum { PLAIN = 0, YMM = 0x06, ZMM = 0xe6 };

/* In the order of the bits of `features`. */
static const struct { unsigned char word, bit, state; } sources[32] = {
    {BASIC_D, 15, PLAIN}, {BASIC_D, 23, PLAIN}, {BASIC_C, 23, PLAIN}, {BASIC_D, 25, PLAIN},
    {BASIC_D, 26, PLAIN}, {BASIC_C, 0, PLAIN}, {BASIC_C, 9, PLAIN}, {BASIC_C, 19, PLAIN},
    {BASIC_C, 20, PLAIN}, {BASIC_C, 28, YMM}, {SEVENTH_B, 5, YMM}, {EXTENDED_C, 6, PLAIN},
    {EXTENDED_C, 16, YMM}, {EXTENDED_C, 11, YMM}, {BASIC_C, 12, YMM}, {SEVENTH_B, 16, ZMM},
    {SEVENTH_B, 3, PLAIN}, {SEVENTH_B, 8, PLAIN}, {BASIC_C, 25, PLAIN}, {BASIC_C, 1, PLAIN},
    {SEVENTH_B, 31, ZMM}, {SEVENTH_B, 30, ZMM}, {SEVENTH_B, 17, ZMM}, {SEVENTH_B, 28, ZMM},
    {SEVENTH_B, 27, ZMM}, {SEVENTH_B, 26, ZMM}, {SEVENTH_C, 1, ZMM}, {SEVENTH_B, 21, ZMM},
    {SEVENTH_D, 2, ZMM}, {SEVENTH_D, 3, ZMM}, {SEVENTH_C, 14, ZMM}, {SEVENTH_C, 6, ZMM},
};

__attribute__((constructor(101))) int __cpu_indicator_init(void) {
    unsigned words[WORDS] = {0}, maker, saved = 0, features = 0, unused;
    if (__cpu_model.maker)
        return 0;
    __get_cpuid_max(0, &maker);
    __get_cpuid(1, &unused, &unused, &words[BASIC_C], &words[BASIC_D]);
    __get_cpuid(7, &unused, &words[SEVENTH_B], &words[SEVENTH_C], &words[SEVENTH_D]);
    __get_cpuid(0x80000001, &unused, &unused, &words[EXTENDED_C], &unused);
    if (words[BASIC_C] & bit_OSXSAVE)
        __asm__("xgetbv" : "=a"(saved), "=d"(unused) : "c"(0));
    for (int i = 0; i < 32; i++)
        if (words[sources[i].word] >> sources[i].bit & 1 && (saved & sources[i].state) == sources[i].state)
            features |= 1u << i;
    __cpu_model.features = features;
    __cpu_model.maker = maker == signature_INTEL_ebx ? INTEL : maker == signature_AMD_ebx ? AMD : OTHER;
    return 0;
}
#endif
