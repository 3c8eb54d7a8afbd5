/* Copying, filling and comparing memory, many bytes at a time where alignment allows. */

#include <string.h>

#include "../../targets/facts.h"

#ifdef __HAS_UNALIGNED_VECTORS
typedef char chunk __attribute__((vector_size(16), may_alias, aligned(1)));
#else
typedef unsigned long chunk __attribute__((may_alias));
#endif
typedef unsigned long word __attribute__((may_alias, aligned(_Alignof(chunk))));

enum { CHUNK = sizeof(chunk), WORD = sizeof(word), MISALIGNMENT = _Alignof(chunk) - 1 };

static int is_aligned(const void *place) { return !((size_t)place & MISALIGNMENT); }

/* Right for overlapping areas too if `to` is the lower. */
static void copy_upwards(char *to, const char *from, size_t size) {
    for (; size && !is_aligned(to); size--) *to++ = *from++;
    if (is_aligned(from)) {
        for (; size >= CHUNK; size -= CHUNK, to += CHUNK, from += CHUNK) *(chunk *)to = *(const chunk *)from;
        for (; size >= WORD; size -= WORD, to += WORD, from += WORD) *(word *)to = *(const word *)from;
    }
    while (size--) *to++ = *from++;
}

static void copy_downwards(char *to, const char *from, size_t size) {
    while (size && !is_aligned(to + size)) size--, to[size] = from[size];
    if (is_aligned(from + size))
        while (size >= CHUNK) size -= CHUNK, *(chunk *)(to + size) = *(const chunk *)(from + size);
    while (size--) to[size] = from[size];
}

void *memcpy(void *to, const void *from, size_t size) { return copy_upwards(to, from, size), to; }

void *memmove(void *to, const void *from, size_t size) {
    (size_t)to - (size_t)from >= size ? copy_upwards(to, from, size) : copy_downwards(to, from, size);
    return to;
}

void *memset(void *start, int byte, size_t size) {
    char *to = start;
    word pattern = (word)-1 / 0xff * (unsigned char)byte;
    for (; size && !is_aligned(to); size--) *to++ = byte;
    for (; size >= 4 * WORD; size -= 4 * WORD, to += 4 * WORD)
        ((word *)to)[0] = ((word *)to)[1] = ((word *)to)[2] = ((word *)to)[3] = pattern;
    for (; size >= WORD; size -= WORD, to += WORD) *(word *)to = pattern;
    while (size--) *to++ = byte;
    return start;
}

int memcmp(const void *first, const void *second, size_t size) {
    const unsigned char *left = first, *right = second;
    if (is_aligned(left) && is_aligned(right))
        while (size >= WORD && *(const word *)left == *(const word *)right) size -= WORD, left += WORD, right += WORD;
    for (; size; size--, left++, right++)
        if (*left != *right) return *left - *right;
    return 0;
}

void *memchr(const void *start, int byte, size_t size) {
    for (const unsigned char *next = start; size--; next++)
        if (*next == (unsigned char)byte) return (void *)next;
    return NULL;
}
