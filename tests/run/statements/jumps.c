/* Jumps into loops and dead code, and switches of every shape. */
#include <stdio.h>

static int unrolled(int count)
{
    int done = 0, rounds = (count + 2) / 3;
    switch (count % 3) {
    case 0: do { done++;
    case 2:      done++;
    case 1:      done++;
            } while (--rounds > 0);
    }
    return done;
}

static int classify(unsigned value)
{
    switch (value) {
        int skipped;
    default: skipped = 0; return skipped;
    case 1 ... 9: return 1;
    case 0x7ffffff0 ... 0x80000010: return 2;
    case -1: return 3;
    }
}

static int threaded(const unsigned char *code)
{
    static void *const table[] = {&&add, &&twice, &&stop};
    int value = 0;
    goto *table[*code++];
add: value += 3; goto *table[*code++];
twice: value *= 2; goto *table[*code++];
stop: return value;
}

int main(void)
{
    int n = 0;
    goto inside;
    while (0) { inside: n++; }
    if (0) { dead: n += 10; goto done; }
    for (int i = 0; i < 6; i++) {
        switch (i) { case 1: continue; case 4: break; default: n += 100; }
        do { if (i == 2) continue; n += 1000; } while (0);
    }
    goto dead;
done:
    printf("%d %d %d\n", n, unrolled(7), threaded((unsigned char[]){0, 1, 0, 1, 2}));
    printf("%d %d %d %d %d\n", classify(0), classify(9), classify(0x7fffffff), classify(0x80000001), classify(-1));
    return 0;
}
