#include <stdio.h>
#include <stdlib.h>

int started = 1;    // data
int zeroed[1000];   // bss

int main(void) {    // text
    int local = 0;  // stack
    int *block = malloc(sizeof *block);  // heap
    printf("data  %p\n", (void *)&started);
    printf("bss   %p\n", (void *)zeroed);
    printf("heap  %p\n", (void *)block);
    printf("stack %p\n", (void *)&local);
    free(block);
    return 0;
}
