/* The heap.

   Memory comes from the kernel in regions, which are cut into blocks. A block starts with its size, and a free one
   ends with it too, so that free neighbours can be joined. Free blocks wait in lists by size. A few small ones are
   kept whole, as if in use, for the next request of their size, and so is one from which small ones are cut in a row.
   A large block has a mapping to itself. */

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "../system/call.h"

struct block {
    /* Valid while the block before is free; otherwise it is the end of that block's contents. In a block with its
       own mapping, the distance from the mapping's start. */
    size_t size_before;
    size_t size_and_flags;
    /* The contents start here. */
    struct block *next, *previous;
};

enum { IS_USED = 1, FOLLOWS_FREE = 2, IS_MAPPED = 4, FLAGS = 7 };
enum { ALIGNMENT = 16, HEADER = 2 * sizeof(size_t), SMALLEST = sizeof(struct block) };
/* What makes the contents of a region's first block aligned. */
enum { LEAD = ALIGNMENT - HEADER };
enum { SMALL = 512, LARGE = 1 << 20, REGION = 4 << 20, PAGE = 8192 };
enum { EXACT_LISTS = SMALL / ALIGNMENT, LISTS = EXACT_LISTS + 64, MOST_KEPT = 64, LOAF = 4096 };

static struct block *lists[LISTS], *kept[EXACT_LISTS], *loaf;
static unsigned occupied[LISTS / 32];
static unsigned char kept_count[EXACT_LISTS];

static size_t size_of(const struct block *block) { return block->size_and_flags & ~(size_t)FLAGS; }
static struct block *at(void *base, long offset) { return (struct block *)((char *)base + offset); }
static size_t round_up(size_t size, size_t unit) { return (size + unit - 1) & -unit; }

static size_t size_for(size_t request) {
    return request + sizeof(size_t) < SMALLEST ? SMALLEST : round_up(request + sizeof(size_t), ALIGNMENT);
}

/* Beyond the exact sizes there are four lists for each power of two. */
static size_t list_for(size_t size) {
    if (size < SMALL) return size / ALIGNMENT;
    int power = 31 - __builtin_clz(size);
    return EXACT_LISTS + 4 * (power - 9) + (size >> (power - 2) & 3);
}

static void unlist(struct block *block) {
    if (block->next) block->next->previous = block->previous;
    if (block->previous) {
        block->previous->next = block->next;
    } else {
        size_t list = list_for(size_of(block));
        if (!(lists[list] = block->next)) occupied[list / 32] &= ~(1u << list % 32);
    }
}

static void release(struct block *block) {
    size_t size = size_of(block);
    struct block *after = at(block, size);
    block->size_and_flags &= ~IS_USED;
    if (!(after->size_and_flags & IS_USED)) unlist(after), size += size_of(after);
    if (block->size_and_flags & FOLLOWS_FREE) {
        size += block->size_before;
        unlist(block = at(block, -block->size_before));
    }
    size_t list = list_for(size);
    block->size_and_flags = size, block->previous = NULL;
    if ((block->next = lists[list])) block->next->previous = block;
    lists[list] = block, occupied[list / 32] |= 1u << list % 32;
    at(block, size)->size_before = size, at(block, size)->size_and_flags |= FOLLOWS_FREE;
}

/* Marks a block that is in no list as used, frees what it has beyond `size`, and returns the contents. */
static void *trim(struct block *block, size_t size) {
    size_t rest = size_of(block) - size;
    block->size_and_flags |= IS_USED;
    at(block, size + rest)->size_and_flags &= ~FOLLOWS_FREE;
    if (rest >= SMALLEST) {
        block->size_and_flags -= rest;
        at(block, size)->size_and_flags = rest;
        release(at(block, size));
    }
    return &block->next;
}

static struct block *find_free(size_t size) {
    size_t list = list_for(size);
    if (lists[list] && size_of(lists[list]) >= size) return lists[list];
    for (list++; list < LISTS; list = list / 32 * 32 + 32) {
        unsigned larger = occupied[list / 32] >> list % 32;
        if (larger) return lists[list + __builtin_ctz(larger)];
    }
    return NULL;
}

static void *from_region(size_t size) {
    struct block *block = find_free(size);
    if (block) return unlist(block), trim(block, size);
    char *region = __map_pages(REGION);
    if (!region) return NULL;
    block = at(region, LEAD);
    block->size_and_flags = REGION - 2 * ALIGNMENT;
    at(block, size_of(block))->size_and_flags = IS_USED;
    return trim(block, size);
}

/* Cuts a small block off the loaf, which saves looking through the lists and putting the rest back. */
static void *slice(size_t size) {
    if (!loaf || size_of(loaf) < size) {
        if (loaf) release(loaf), loaf = NULL;
        struct block *block = find_free(size);
        void *contents = block && size_of(block) < LOAF ? (unlist(block), trim(block, size_of(block))) : from_region(LOAF);
        if (!contents) return NULL;
        loaf = at(contents, -HEADER);
    }
    struct block *block = loaf;
    size_t rest = size_of(block) - size;
    if (rest < SMALLEST) loaf = NULL;
    else loaf = at(block, size), loaf->size_and_flags = rest | IS_USED, block->size_and_flags -= rest;
    return &block->next;
}

static void *mark_mapped(char *mapping, size_t lead, size_t length) {
    struct block *block = at(mapping, lead);
    block->size_before = lead, block->size_and_flags = length | IS_MAPPED | IS_USED;
    return &block->next;
}

static void *from_mapping(size_t request, size_t alignment) {
    if (request > __PTRDIFF_MAX__ - alignment) return errno = ENOMEM, NULL;
    size_t length = round_up(request + alignment, PAGE), start = (size_t)__map_pages(length);
    return start ? mark_mapped((char *)start, round_up(start + HEADER, alignment) - HEADER - start, length) : NULL;
}

void *malloc(size_t request) {
    if (request >= LARGE) return from_mapping(request, ALIGNMENT);
    size_t size = size_for(request);
    if (size >= SMALL) return from_region(size);
    struct block *block = kept[size / ALIGNMENT];
    if (!block) return lists[size / ALIGNMENT] ? from_region(size) : slice(size);
    kept[size / ALIGNMENT] = block->next, kept_count[size / ALIGNMENT]--;
    return &block->next;
}

/* By this name the simulator knows that the allocator is ours, and that it may stand in for it. */
void *__library_malloc(size_t) __attribute__((alias("malloc")));

static _Noreturn void refuse_free(void) {
    static const char message[] = "free(): the memory is free already, or did not come from malloc\n";
    RAW_CALL(write, 2, message, sizeof message - 1);
    abort();
}

void free(void *contents) {
    if (!contents) return;
    struct block *block = at(contents, -HEADER);
    size_t size = size_of(block), list = size / ALIGNMENT;
    if (!(block->size_and_flags & IS_USED) || (size < SMALL && kept[list] == block) || block == loaf) refuse_free();
    if (block->size_and_flags & IS_MAPPED) RAW_CALL(munmap, at(block, -block->size_before), size);
    else if (size >= SMALL || kept_count[list] == MOST_KEPT) release(block);
    else block->next = kept[list], kept[list] = block, kept_count[list]++;
}

void *calloc(size_t count, size_t size) {
    if (__builtin_mul_overflow(count, size, &size)) return errno = ENOMEM, NULL;
    if (size >= LARGE) return from_mapping(size, ALIGNMENT);
    void *contents = malloc(size);
    return contents ? memset(contents, 0, size) : NULL;
}

/* Returns null if the contents must be copied. */
static void *resize(struct block *block, size_t request) {
    size_t own = size_of(block), size = size_for(request);
    if (block->size_and_flags & IS_MAPPED) {
        if (request < LARGE || request > __PTRDIFF_MAX__) return NULL;
        size_t lead = block->size_before, length = round_up(lead + HEADER + request, PAGE);
        long moved = RAW_CALL(mremap, at(block, -lead), own, length, MREMAP_MAYMOVE);
        return has_failed(moved) ? NULL : mark_mapped((char *)moved, lead, length);
    }
    if (request >= LARGE) return NULL;
    struct block *after = at(block, own);
    if (size > own) {
        if (after->size_and_flags & IS_USED || size > own + size_of(after)) return NULL;
        unlist(after);
        block->size_and_flags += size_of(after);
    }
    return trim(block, size);
}

void *realloc(void *contents, size_t request) {
    if (!contents) return malloc(request);
    if (!request) return free(contents), NULL;
    struct block *block = at(contents, -HEADER);
    void *result = resize(block, request);
    if (result || !(result = malloc(request))) return result;
    size_t held = size_of(block) - (block->size_and_flags & IS_MAPPED ? block->size_before + HEADER : sizeof(size_t));
    memcpy(result, contents, held < request ? held : request);
    free(contents);
    return result;
}

void *aligned_alloc(size_t alignment, size_t request) {
    if (!alignment || alignment & (alignment - 1) || alignment > __PTRDIFF_MAX__) return errno = EINVAL, NULL;
    if (alignment <= ALIGNMENT) return malloc(request);
    if (request >= LARGE || alignment >= LARGE) return from_mapping(request, alignment);
    char *loose = from_region(size_for(request) + alignment + SMALLEST);
    if (!loose) return NULL;
    size_t gap = round_up((size_t)loose + SMALLEST, alignment) - (size_t)loose;
    struct block *before = at(loose, -HEADER), *block = at(before, gap);
    block->size_and_flags = (size_of(before) - gap) | IS_USED;
    before->size_and_flags -= size_of(block);
    release(before);
    return trim(block, size_for(request));
}

int posix_memalign(void **result, size_t alignment, size_t request) {
    if (alignment % sizeof(void *)) return EINVAL;
    void *contents = aligned_alloc(alignment, request);
    return contents ? *result = contents, 0 : errno;
}
