// flags: -std=c17 -pedantic
struct point { int x; } s;
struct size { int w; } t;
void p2(void)
{
    s ? 1 : 2; // error: where a scalar is required
}
void p3(int n, int *p, long *q)
{
    n ? s : t; // error: type mismatch in conditional expression
    n ? p : 1.0; // error: type mismatch in conditional expression
    n ? p : q; // error: pointer type mismatch
    n ? p : n; // error: pointer/integer type mismatch
    n ? p2() : n; // warning: only one void side
}
