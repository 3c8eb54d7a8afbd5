#include <stdlib.h>

struct node {
    int value;
    struct node *next;
};

void push(struct node **list, int n) {
    struct node *fresh;
    fresh = malloc(sizeof *fresh);
    fresh->value = n;
    fresh->next = *list;
    *list = fresh;
}

int main(void) {
    struct node *list = NULL;
    for (int i = 1; i <= 3; i++)
        push(&list, 10 * i);
    return list->value - 30;
}
