#include <stdio.h>

// The same members, in two orders.
struct careless {
    char grade;
    double score;
    char group;
    int id;
};

struct careful {
    double score;
    int id;
    char grade, group;
};

int main(void) {
    printf("%zu\n", sizeof(struct careless));
    printf("%zu\n", sizeof(struct careful));
    return 0;
}
