/* Structures and unions whose members are variable-length arrays. */
#include <stddef.h>
#include <stdio.h>

static void try(int n)
{
    struct row { char tag; short cells[n]; long long total; char names[n][2]; int flag : 3; };
    union either { char bytes[n * 3]; int word; };
    struct row rows[2], *last = rows + 1;
    n = 100;
    rows[0].tag = 'r';
    rows[0].cells[2] = 7;
    rows[0].total = -1;
    rows[0].names[2][1] = 'z';
    rows[0].flag = -2;
    *last = rows[0];
    rows[0].total = 0;
    printf("%c %d %lld %c %d\n", last->tag, last->cells[2], last->total, last->names[2][1], last->flag);
    printf("%d %d %d\n", (int)offsetof(struct row, names[1]), (int)sizeof(union either), (int)(last - rows));
}

int main(void)
{
    try(3);
    try(6);
    return 0;
}
