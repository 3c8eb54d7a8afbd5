/* Designators, ranges, elided braces and overriding, for static and automatic objects alike. */
#include <stdio.h>

struct item { char name[4]; int sizes[2]; union { int number; char letters[4]; } u; unsigned bits : 5; };

#define ITEMS { "abcd", 1, 2, 3, 4, [2].sizes[1] = 7, {8}, 9, [1] = {.u.number = -1, .u.letters[1] = 1}, \
    [3 ... 4].name = "xy", [4].name[0] = 'z', [0].sizes = {5} }
#define NUMBERS { [40] = 1, 2, [0 ... 37] = 3, [5] = 0, [300] = 4, [299] = 5 }

static struct item static_items[] = ITEMS;
static short static_numbers[] = NUMBERS;
static int calls;

static void show(const struct item *items, int count, const short *numbers, int length)
{
    long sum = 0;
    for (int i = 0; i < count; i++)
        printf("%.4s %d %d %d %d\n", items[i].name, items[i].sizes[0], items[i].sizes[1],
               items[i].u.letters[0] + items[i].u.letters[1], items[i].bits);
    for (int i = 0; i < length; i++)
        sum += numbers[i] * (i + 1);
    printf("%d %ld\n", length, sum);
}

int main(void)
{
    struct item items[] = ITEMS;
    short numbers[] = NUMBERS;
    int once[6] = {[0 ... 4] = ++calls, [0 ... 1] = 9};
    show(static_items, sizeof static_items / sizeof *static_items, static_numbers, sizeof static_numbers / sizeof(short));
    show(items, sizeof items / sizeof *items, numbers, sizeof numbers / sizeof(short));
    printf("%d %d %d %d %d\n", once[1], once[2], once[4], once[5], calls);
    return 0;
}
