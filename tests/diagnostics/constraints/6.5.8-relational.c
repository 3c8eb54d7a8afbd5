// flags: -std=c17 -pedantic
struct point { int x; } s;
void f(int *p, long *q, _Complex double z)
{
    s < s; // error: invalid operands to binary '<'
    z > 1; // error: invalid operands to binary '>'
    p < 1.0; // error: invalid operands to binary '<'
    p <= q; // warning: distinct pointer types
    p >= 1; // warning: comparison between pointer and integer
    p > 0; // warning: ordered comparison of pointer with integer zero
    f < f; // warning: comparison of a function pointer
}
