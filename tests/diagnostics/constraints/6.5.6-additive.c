// flags: -std=c17 -pedantic
struct unknown;
void p2(int *p, void *v, struct unknown *u)
{
    p + p; // error: invalid operands to binary '+'
    p + 1.0; // error: invalid operands to binary '+'
    u + 1; // error: pointer to incomplete type
    v + 1; // warning: pointer of type 'void *' used in arithmetic
}
void p3(int *p, long *q, struct unknown *u)
{
    1 - p; // error: invalid operands to binary '-'
    p - q; // error: invalid operands to binary '-'
    u - u; // error: pointer to incomplete type
}
