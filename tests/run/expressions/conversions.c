/* Promotions, the usual arithmetic conversions and casts agree whether they are folded or run. */
#include <limits.h>
#include <stdio.h>

#define TYPE(x) _Generic((x), int: "int", unsigned: "unsigned", long: "long", unsigned long: "ulong", \
    long long: "llong", unsigned long long: "ullong", float: "float", double: "double", default: "other")
#define BOTH(type, a, op, type2, b) do { \
        volatile type x = a; volatile type2 y = b; \
        printf("%s %s %s: %s %.1Lf %.1Lf\n", #type, #op, #type2, TYPE(x op y), \
               (long double)((type)a op (type2)b), (long double)(x op y)); \
    } while (0)

int main(void)
{
    BOTH(signed char, -128, -, unsigned char, 255);
    BOTH(unsigned short, 65535, *, short, -2);
    BOTH(int, -1, <, unsigned, 1);
    BOTH(int, -7, /, unsigned, 2);
    BOTH(long long, -7, /, unsigned, 2);
    BOTH(int, -7, %, int, 2);
    BOTH(long long, -1, >, unsigned long long, 0);
    BOTH(int, -8, >>, long long, 1);
    BOTH(unsigned char, 129, <<, char, 8);
    BOTH(unsigned, UINT_MAX, +, _Bool, 5);
    BOTH(float, 16777216, +, int, 1);
    BOTH(float, 0.1, ==, double, 0.1);
    BOTH(unsigned long long, ULLONG_MAX, *, double, 0.5);
    printf("%s %s %s %s\n", TYPE(0x80000000), TYPE('a'), TYPE(1 ? 1u : -1), TYPE(1.f * 1ull));

    volatile double d = -3.99;
    unsigned char byte = 250;
    _Bool flag = 0.25;
    short narrow = 1000;
    byte += 10;
    narrow *= 2.5;
    narrow /= -3;
    flag -= 2;
    printf("%d %d %d %d %d\n", (signed char)d, (unsigned short)-d, byte, narrow, flag);
    flag--;
    printf("%d %d\n", flag, (_Bool)(d - d) + !d + (_Bool)256);
    return 0;
}
