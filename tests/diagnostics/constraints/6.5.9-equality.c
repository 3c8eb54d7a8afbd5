// flags: -std=c17 -pedantic
struct point { int x; } s;
void f(int *p, long *q, void *v)
{
    s == s; // error: invalid operands to binary '=='
    p != q; // warning: distinct pointer types
    p == 1; // warning: comparison between pointer and integer
    v == f; // warning: comparison of a function pointer
}
