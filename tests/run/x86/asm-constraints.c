/* Extended asm with each usual kind of operand. */
// needs: x86-64 assembly
#include <stdio.h>

static long counter = 40;

static long double remainder_of(long double x, long double y)
{
    unsigned short status;
    do
        __asm__("fprem; fnstsw %%ax" : "+t"(x), "=a"(status) : "u"(y));
    while (status & 0x400);
    return x;
}

static int is_zero(int n)
{
    __asm__ goto("testl %0, %0; jz %l[zero]" : : "r"(n) : "cc" : zero);
    return 0;
zero:
    return 1;
}

int main(void)
{
    register long pinned __asm__("r10") = 7;
    unsigned long low, high, sum = 5;
    long rounded;
    double sine, cosine, scaled;
    float product;
    int below;
    unsigned char second;
    char copy[6], *to = copy;
    const char *from = "hello";
    unsigned long count = sizeof copy;

    __asm__("mulq %3" : "=a"(low), "=d"(high) : "0"(-1ul), "rm"(3ul) : "cc");
    __asm__("addq %[step], %[total]; addq %2, %0" : [total] "+&r"(sum) : [step] "r"(pinned), "i"(100));
    __asm__ volatile("lock; incq %0" : "+m"(counter));
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(count) : : "memory");
    __asm__("cmpl %2, %1" : "=@ccb"(below) : "r"(3), "ir"(4));
    __asm__("movb %h1, %0" : "=Q"(second) : "Q"(0x1234));
    printf("%lx %lu %lu %ld %s %d %x\n", low, high, sum, counter, copy, below, second);

    for (int i = 0; i < 20; i++) {
        __asm__("fistpll %0" : "=m"(rounded) : "t"(2.5L + i) : "st");
        __asm__("fsincos" : "=t"(cosine), "=u"(sine) : "0"(0.0));
        __asm__("fyl2x" : "=t"(scaled) : "0"(8.0), "u"(2.0) : "st(1)");
        __asm__("fmul %2, %0" : "=t"(product) : "0"(1.5f), "f"(4.0f));
    }
    printf("%Lg %ld %g %g %g %g\n", remainder_of(17.5, 5), rounded, sine, cosine, scaled, product);
    printf("%d %d\n", is_zero(0), is_zero(9));
    return 0;
}
