// flags: -std=c17 -pedantic
struct unknown;
void f(int n, int *p, struct unknown *u, void (*g)(void))
{
    n[1]; // error: neither an array nor a pointer
    p[1.0]; // error: is not an integer
    p[p]; // error: is not an integer
    u[1]; // error: pointer to incomplete type 'struct unknown'
    g[1]; // error: pointer to a function
}
