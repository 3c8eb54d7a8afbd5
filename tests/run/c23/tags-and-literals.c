// flags: -std=c23
// Records that are declared alike are one type, and compound literals take storage classes.
#include <stdio.h>

#define LIST(type) struct list_##type { type value; struct list_##type *next; }

LIST(int) last = {2, nullptr};
LIST(int) first = {1, &last};

static int *counter(void) { return &(static int){40}; }

int main(void)
{
    LIST(int) copy = first;
    int sized[(constexpr int){3}] = {1, 2, 3};
    ++*counter();
    printf("%d %d %d\n", copy.next->value, ++*counter(), sized[2] + (register int){1});
    printf("%s %d %g\n", __builtin_FUNCTION(), __builtin_LINE(), __builtin_powi(1.5, copy.value + 1));
    return 0;
}
