// flags: -std=c17 -pedantic
struct point { int x; } s;
struct size { int w; } t;
void f(int n, int *p, const int *c, long *l, unsigned *u, void *v, const int **cc, int **pp)
{
    s = t; // error: incompatible types: assignment to 'struct point' from 'struct size'
    n = s; // error: incompatible types
    p = 1.0; // error: incompatible types
    n = p; // error: makes integer from pointer
    p = l; // error: incompatible pointer types
    cc = pp; // error: incompatible pointer types
    p = c; // warning: discards 'const' qualifier
    p = u; // warning: differ in signedness
    v = f; // warning: between a function pointer and 'void *'
}
