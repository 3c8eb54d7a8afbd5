/* From the entry point to `main`. */

#include <stdlib.h>

#include "../../targets/facts.h"
#include "../system/call.h"

enum { AT_PHDR = 3, AT_PHNUM = 5, AT_PAGESZ = 6, AUXILIARY_KINDS, PT_TLS = 7 };
/* What x86 code may read above the thread pointer: the pointer itself and the stack protector's word. */
enum { CONTROL_BLOCK = 64 };

struct segment {
    unsigned type;
#ifdef __LP64__
    unsigned flags;
#endif
    size_t offset, address, physical_address, file_size, size;
#ifndef __LP64__
    unsigned flags;
#endif
    size_t alignment;
};

typedef void initialiser(int, char **, char **);
extern initialiser *__preinit_array_start[], *__preinit_array_end[], *__init_array_start[], *__init_array_end[];

int main(int, char **, char **);
void __set_thread_pointer(void *);

static size_t round_up(size_t value, size_t alignment) { return (value + alignment - 1) & -alignment; }

/* Makes the one thread's copy of the thread-local variables. */
static void start_thread(const struct segment *image) {
    size_t alignment = image->alignment ? image->alignment : 1, size = round_up(image->size, alignment);
    size_t memory = (size_t)__map_pages(size + 2 * alignment + 2 * CONTROL_BLOCK);
    if (!memory) _Exit(127);
#ifdef __THREAD_DATA_FOLLOWS_POINTER
    char *pointer = (char *)round_up(memory, alignment), *block = pointer + round_up(8, alignment);
#else
    char *pointer = (char *)round_up(memory + size, round_up(alignment, 16)), *block = pointer - size;
#endif
    for (size_t i = 0; i < image->file_size; i++) block[i] = ((char *)image->address)[i];
    *(char **)pointer = pointer;
    __set_thread_pointer(pointer);
}

_Noreturn void __start_program(long *stack) {
    int count = *stack;
    char **arguments = (char **)stack + 1, **end = environ = arguments + count + 1;
    size_t known[AUXILIARY_KINDS] = {0};
    while (*end) end++;
    for (size_t *pair = (size_t *)end + 1; *pair; pair += 2)
        if (*pair < AUXILIARY_KINDS) known[*pair] = pair[1];
    __page_size = known[AT_PAGESZ];

    const struct segment none = {0}, *segments = (struct segment *)known[AT_PHDR], *thread_image = &none;
    for (size_t i = 0; i < known[AT_PHNUM]; i++)
        if (segments[i].type == PT_TLS) thread_image = &segments[i];
    start_thread(thread_image);

    for (initialiser **next = __preinit_array_start; next < __preinit_array_end; next++)
        (*next)(count, arguments, environ);
    for (initialiser **next = __init_array_start; next < __init_array_end; next++) (*next)(count, arguments, environ);
    exit(main(count, arguments, environ));
}
