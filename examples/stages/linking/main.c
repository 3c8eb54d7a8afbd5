#include <stdio.h>
#include "counter.h"

// This object has holes for "advance" and
// "count". The linker fills them.
int main(void) {
    advance(2);
    advance(5);
    printf("%d\n", count);
    return 0;
}
