/* Structures and unions as values: assigned, chosen, passed and returned, at each size that the ABI tells apart. */
#include <stdio.h>

struct three { char a, b, c; };
struct mixed { float x, y; int n; };
struct large { long items[5]; };
struct empty {};
struct outer { int id; union { struct { short low, high; }; int both; }; };

static struct three rotate(struct three t) { return (struct three){t.b, t.c, t.a}; }
static struct mixed scale(struct empty e, struct mixed m, int by) { (void)e; m.x *= by; m.n += by; return m; }
static struct large reverse(struct large in)
{
    struct large out;
    for (int i = 0; i < 5; i++)
        out.items[i] = in.items[4 - i];
    return out;
}

int main(int argc, char **argv)
{
    struct three t = rotate(rotate((struct three){1, 2, 3}));
    struct large a = {{1, 2, 3, 4, 5}}, b, c;
    struct mixed m = scale((struct empty){}, (struct mixed){1.5, 2.5, 3}, 2);
    struct outer o = {.low = 1, .high = 1};
    (void)argv;
    c = b = a = reverse(a);
    t = (struct three){t.c, t.b, t.a};
    printf("%d %d %d %g %g %d\n", t.a, t.b, t.c, m.x, m.y, m.n);
    printf("%ld %ld %ld\n", c.items[0], (argc ? reverse(b) : b).items[1], (argc, a).items[4]);
    printf("%x %d\n", o.both, o.id);
    return 0;
}
