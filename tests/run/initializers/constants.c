/* What may initialise a static object: arithmetic, addresses, and the contents of const objects. */
#include <stddef.h>
#include <stdio.h>

struct node { int value; struct node *next; char name[8]; };
struct counted { int count; short items[]; };

static const int base = 10;
static int grid[3][4];
static struct node ring[2] = {{1, &ring[1], "one"}, {2, ring, "two"}};
static int *cell = &grid[1][2] + 1;
static char *tail = ring[1].name + 1;
static const char *word = &"constant"[3];
static long distance = &grid[2][0] - &grid[0][1];
static int derived = base * 2 + "abc"[1];
static size_t old_offset = (size_t)&((struct node *)0)->name[2];
static double ratio = 1 / 3.0 + (int)2.9, infinite = 1 / 0.0;
static int *literal = (int[]){4, 5, 6} + 1;
static struct node copied = (struct node){3, NULL, "three"};
static struct counted flexible = {3, {7, 8, 9}};
static _Bool exists = grid;
static char sparse[1 << 24] = {[1 << 23] = 1};
int tentative[], tentative[2];

int main(void)
{
    printf("%d %d %s %s\n", ring[0].next->next->value, (int)(cell - *grid), tail, word);
    printf("%ld %d %d %.3f %f\n", distance, derived, old_offset == offsetof(struct node, name[2]), ratio, infinite);
    printf("%d %s %d %d %d\n", *literal, copied.name, flexible.items[2], exists, sparse[1 << 23] + tentative[1]);
    return 0;
}
