/* What is evaluated, how often, and what is not. */
#include <stdio.h>

static int calls;
static int note(int value) { calls++; return value; }
void never_defined(void);

int main(void)
{
    int list[4] = {1, 2, 3, 4}, *p = list;
    list[note(1)] += 5;
    *p++ *= 3;
    printf("%d %d %d %d\n", list[0], list[1], (int)(p - list), calls);
    printf("%d %d\n", note(0) && note(1), 0);
    printf("%d %d\n", note(2) || note(1), (int)sizeof note(1));
    printf("%d\n", note(7) ?: note(8));
    printf("%d\n", (note(1), note(2)) + _Generic(note(0), int: 1, default: note(0)));
    printf("%d calls\n", calls);

    if (0) never_defined();
    if (sizeof(int) == 0 && calls) never_defined();
    while (0) never_defined();
    switch (1) { case 0: never_defined(); case 1: break; default: never_defined(); }
    1 ? (void)0 : never_defined();
    calls || 1 || (never_defined(), 0);
    return 2[list] - 3;
}
