/* Names that change meaning from scope to scope, and declarators that are hard to read. */
#include <stdio.h>

typedef int T;
struct T { T T; };
enum { size = 2 };
int shared = 1;

static int twice(int n) { return 2 * n; }
static int (*choose(int T))(int) { return T ? twice : 0; }
static int apply(int (T), T value);
static int apply(int (*function)(T), T value) { return function(value); }
static char (*rows(void))[3] { static char text[2][3] = {"ab", "cd"}; return text; }

int main(void)
{
    struct T outer = {3};
    {
        T T = sizeof(T) == sizeof(int), shared = 5;
        struct T;
        struct holder { struct T *inner; } holder;
        struct T { char name[size]; } inner = {"x"};
        enum { size = size + 5 };
        holder.inner = &inner;
        {
            extern int shared;
            T += shared;
        }
        printf("%d %d %s %d\n", T, shared, holder.inner->name, size);
    }
    for (int size = 0; size < 1; size++) { int size = 9; printf("%d\n", size); }
    goto T;
T:  printf("%d %s %d\n", apply(choose(1), outer.T), rows()[1], (***twice)(size));
    return 0;
}
