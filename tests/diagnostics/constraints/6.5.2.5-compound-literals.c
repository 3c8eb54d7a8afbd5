// flags: -std=c17 -pedantic
struct unknown;
int n;
int *p2 = (int[]){n}; // error: initializer element is not constant
void p1(void)
{
    (int[n]){0}; // error: a compound literal cannot have type
    (struct unknown){0}; // error: a compound literal cannot have type
}
