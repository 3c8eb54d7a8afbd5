/* Statement expressions with typeof, local labels and jumps out of them. */
#include <stdio.h>

#define MAX(a, b) ({ __auto_type x_ = (a); typeof(b) y_ = (b); x_ > y_ ? x_ : y_; })
#define FIND(list, n, wanted) ({ __label__ found; int i_; \
    for (i_ = 0; i_ < (n); i_++) { if ((list)[i_] == (wanted)) goto found; } \
    i_ = -1; found: i_; })

struct pair { int a, b; };

static int checked(int n) { return 1 + ({ if (n < 0) return -100; n * 2; }); }

int main(void)
{
    int list[] = {4, 8, 15}, i = 0, total = 0;
    printf("%g\n", MAX(i++, 0.5));
    printf("%d %d %d\n", i, FIND(list, 3, 15), FIND(list, 3, 16));
    for (i = 0; i < 5; i++)
        total += ({ if (i == 1) continue; if (i == 4) break; i; });
    printf("%d %d %d %d\n", total, checked(2), checked(-1), ({ struct pair p = {1, 2}; p; }).b);
    return 0;
}
