/* Vector types: operators apply to each element, at native sizes and others. */
#include <stdio.h>

typedef int ints __attribute__((vector_size(16)));
typedef float floats __attribute__((vector_size(16)));
typedef unsigned char bytes __attribute__((vector_size(8)));
typedef double wide __attribute__((vector_size(32)));

static const ints fixed = {1, -2, 3, -4};

static ints blend(ints mask, ints a, ints b) { return (mask & a) | (~mask & b); }
static bytes brighten(bytes pixels, unsigned char by) { return pixels + by; }
static void show(ints v) { printf("%d %d %d %d\n", v[0], v[1], v[2], v[3]); }

int main(void)
{
    ints a = {10, 20, 30}, b = fixed * 3 - a / 7;
    floats f = __builtin_convertvector(b, floats) / 2;
    bytes pixels = brighten((bytes){250, 1, 2, 3, 4, 5, 6, 7}, 10);
    wide w = {1, 2, 3, 4};
    a[3] = 40;
    a <<= 1;
    w *= w;
    show(b);
    show(blend(fixed < 0, -a, a % 7));
    show(f >= (floats){1, 1, 1, -100});
    show(__builtin_shufflevector(a, b, 7, 0, 5, 2));
    show(__builtin_shuffle(a, (ints){3, 2, 5, 0}));
    printf("%d %d %g %g %x\n", pixels[0], pixels[7], f[1], w[3], ((ints)f)[0]);
    return 0;
}
