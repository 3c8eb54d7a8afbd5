/* malloc keeps blocks apart and uses memory again; sorting and the string functions. */
#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#define CHECK(condition) ((condition) || printf("line %d fails\n", __LINE__))

static uint32_t state = 1;
static uint32_t next(void) { return (state = state * 1664525 + 1013904223) >> 8; }

static void churn(void) {
    static struct { unsigned char *bytes; size_t size; } held[300];
    for (int step = 0; step < 20000; step++) {
        int i = next() % 300;
        size_t size = 1 + next() % (step % 500 ? step % 7 ? 200 : 9000 : 3000000), old = held[i].size;
        unsigned char *bytes = held[i].bytes;
        if (old) CHECK(bytes[0] == i % 256 && bytes[old / 2] == i % 256 && bytes[old - 1] == i % 256);
        size_t alignment = step % 4 == 3 ? (size_t)32 << next() % 8 : _Alignof(double);
        switch (step % 4) {
        case 0: free(bytes), bytes = malloc(size); break;
        case 1: free(bytes), bytes = calloc(size, 1), CHECK(!bytes[0] && !bytes[size - 1]); break;
        case 2: bytes = realloc(bytes, size), CHECK(!old || bytes[(old < size ? old : size) - 1] == i % 256); break;
        case 3: free(bytes), bytes = aligned_alloc(alignment, size); break;
        }
        CHECK((uintptr_t)bytes % alignment == 0);
        held[i].bytes = memset(bytes, i, size), held[i].size = size;
    }
    /* More in all than a 32-bit machine has. */
    for (int i = 0; i < 20000; i++) {
        void *volatile block = malloc(400000 + i);
        CHECK(block);
        free(block);
    }
    volatile size_t huge = SIZE_MAX;
    void *volatile refused[] = {malloc(huge), calloc(huge / 2, 4), realloc(held[0].bytes, huge - 8)};
    CHECK(!refused[0] && !refused[1] && !refused[2]);
}

static int compare(const void *left, const void *right) { return *(const int *)left - *(const int *)right; }

static void moves(void) {
    unsigned char bytes[100], expected[100];
    for (int from = 0; from < 20; from++)
        for (int to = 0; to < 20; to++)
            for (int size = 0; size < 70; size += 3) {
                for (int i = 0; i < 100; i++) bytes[i] = i, expected[i] = i >= to && i < to + size ? i - to + from : i;
                memmove(bytes + to, bytes + from, size);
                CHECK(!memcmp(bytes, expected, 100));
            }
}

int main(void) {
    churn();
    moves();
    int numbers[1000], key = 0;
    for (int i = 0; i < 1000; i++) numbers[i] = i * 7919 % 1000;
    qsort(numbers, 1000, sizeof *numbers, compare);
    while (key < 1000 && bsearch(&key, numbers, 1000, sizeof key, compare) == numbers + key) key++;
    printf("%d\n", key);

    char text[32] = ",a,,bc d", *volatile sample = "abcabd\xe9";
    for (char *word = strtok(text, ", "); word; word = strtok(NULL, ", ")) printf("[%s]", word);
    printf(" %s %s %d %zu %zu", strstr(sample, "abd") ? "found" : "", strpbrk(sample, "dc") ? "yes" : "", !strstr(sample, "abe"),
           strspn(sample, "cba"), strcspn(sample, "d"));
    printf(" %d %d %d", strcmp(sample, "abcabdz") > 0, strncmp(sample, "abx", 2), (int)(strrchr(sample, 'b') - sample));
    printf(" %s %zu %d\n", strncat(strncpy(text, "ab", 5), "cdef", 2), wcslen(L"four"), strcasecmp("Ab", "aB"));
    int (*const classes[])(int) = {isalnum, isalpha, isblank, iscntrl, isdigit, isgraph, islower, isprint, ispunct, isspace, isupper, isxdigit};
    for (int i = 0; i < 12; i++) {
        int sum = 0;
        for (int c = EOF; c < 256; c++) sum += classes[i](c) ? c + 1 : 0;
        printf("%d%c", sum, i < 11 ? ' ' : '\n');
    }
}
