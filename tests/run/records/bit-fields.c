/* Bit-fields wrap to their width, promote as gcc has them, and leave their neighbours alone. */
#include <stdio.h>
#include <string.h>

struct mixed { char tag; int small : 3; unsigned flag : 1; int : 0; _Bool truth : 1; long long wide : 40; char end; };
struct __attribute__((packed)) tight { unsigned a : 3; unsigned long long b : 64; int c : 21; };
#pragma pack(push, 2)
struct limited { char a; int b : 20; int c : 20; };
#pragma pack(pop)

static struct tight fixed = {5, 0x8000000000000001, -2};

int main(void)
{
    struct mixed m = {'t', -3, 1, 1, -5, 'e'};
    struct tight t;
    printf("%d %d %d\n", (int)sizeof m, (int)sizeof t, (int)sizeof(struct limited));
    printf("%d", m.small = 13);
    printf(" %d", m.flag += 3);
    printf(" %d", m.small--);
    printf(" %d", --m.small);
    m.truth = 4;
    m.wide <<= 36;
    printf(" %c %d %lld %c %d\n", m.tag, m.truth, (long long)m.wide, m.end, m.flag - 1 < 0);

    memset(&t, 0xff, sizeof t);
    t.b = fixed.b + 1;
    t.c = fixed.c * 1000;
    printf("%u %llx %d\n", t.a, (unsigned long long)t.b, t.c);
    return 0;
}
