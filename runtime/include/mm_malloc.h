/* Aligned allocation, for vectors. */
#ifndef _MM_MALLOC_H_INCLUDED
#define _MM_MALLOC_H_INCLUDED

#if __STDC_HOSTED__
#include <stdlib.h>

extern int posix_memalign(void **, size_t, size_t);

static __inline__ void *_mm_malloc(size_t __size, size_t __align) {
    void *__block;
    return posix_memalign(&__block, __align < sizeof __block ? sizeof __block : __align, __size) ? NULL : __block;
}

static __inline__ void _mm_free(void *__block) { free(__block); }
#endif

#endif
