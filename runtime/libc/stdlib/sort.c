/* Sorting and searching. qsort merges, so it is stable and never quadratic; without memory it sorts by a heap. */

#include <stdlib.h>
#include <string.h>

typedef int comparison(const void *, const void *);

static void copy_item(char *to, const char *from, size_t size) {
    if (size == 4) __builtin_memcpy(to, from, 4);
    else if (size == 8) __builtin_memcpy(to, from, 8);
    else memcpy(to, from, size);
}

static void merge_sort(char *items, size_t count, size_t size, comparison *compare, char *spare) {
    if (count < 2) return;
    char *middle = items + count / 2 * size, *end = items + count * size, *left = items, *right = middle, *to = spare;
    merge_sort(items, count / 2, size, compare, spare);
    merge_sort(middle, count - count / 2, size, compare, spare);
    for (; left < middle && right < end; to += size) {
        if (compare(left, right) <= 0) copy_item(to, left, size), left += size;
        else copy_item(to, right, size), right += size;
    }
    memcpy(to, left, middle - left);
    memcpy(items, spare, right - items);
}

static void swap(char *left, char *right, size_t size) {
    for (char byte; size--; *right++ = byte) byte = *left, *left++ = *right;
}

static void sift_down(char *items, size_t parent, size_t count, size_t size, comparison *compare) {
    for (size_t child; (child = 2 * parent + 1) < count; parent = child) {
        child += child + 1 < count && compare(items + child * size, items + (child + 1) * size) < 0;
        if (compare(items + parent * size, items + child * size) >= 0) return;
        swap(items + parent * size, items + child * size, size);
    }
}

static void heap_sort(char *items, size_t count, size_t size, comparison *compare) {
    for (size_t parent = count / 2; parent--;) sift_down(items, parent, count, size, compare);
    while (count-- > 1) swap(items, items + count * size, size), sift_down(items, 0, count, size, compare);
}

void qsort(void *items, size_t count, size_t size, comparison *compare) {
    char small[512], *spare = count * size <= sizeof small ? small : malloc(count * size);
    spare ? merge_sort(items, count, size, compare, spare) : heap_sort(items, count, size, compare);
    if (spare != small) free(spare);
}

void *bsearch(const void *key, const void *items, size_t count, size_t size, comparison *compare) {
    for (size_t low = 0, high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        char *item = (char *)items + middle * size;
        int order = compare(key, item);
        if (!order) return item;
        if (order < 0) high = middle;
        else low = middle + 1;
    }
    return NULL;
}
