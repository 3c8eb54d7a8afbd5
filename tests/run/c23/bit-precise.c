// flags: -std=c23
// Bit-precise integers keep their width through arithmetic, memory and calls.
// needs: 128-bit integers
#include <stdio.h>

struct packet { unsigned _BitInt(5) kind : 3; _BitInt(70) amount; };

static unsigned _BitInt(3) next(unsigned _BitInt(3) n) { return n + 1uwb; }

int main(void)
{
    volatile unsigned _BitInt(12) counter = 4095;
    volatile _BitInt(7) small = -60;
    volatile unsigned _BitInt(100) wide = 1;
    struct packet packet = {13, -5};
    counter += 2;
    wide = ~(wide << 99) * 3;
    printf("%d %d %d %d\n", (int)counter, (int)next(7), (int)(small / 7wb), (int)(_BitInt(4))(small + 69));
    printf("%d %d %d\n", (int)sizeof(_BitInt(17)), (int)sizeof packet, _Generic(counter + counter, int: 0, default: 1));
    printf("%llx %d %lld\n", (unsigned long long)(wide >> 64), (int)packet.kind, (long long)(packet.amount * 3));
    return 0;
}
