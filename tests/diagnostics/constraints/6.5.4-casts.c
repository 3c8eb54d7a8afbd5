// flags: -std=c17 -pedantic
struct point { int x; } s;
void p2(int n)
{
    (struct point)n; // error: cannot cast from 'int' to 'struct point'
    (int)s; // error: cannot cast from 'struct point' to 'int'
    (int[2])n; // error: cannot cast
    (struct point)s; // warning: to its own type
}
void p3(int *p, long n)
{
    p = n; // error: makes pointer from integer without a cast
}
void p4(int *p, double d)
{
    (double)p; // error: cannot cast from 'int *' to 'double'
    (int *)d; // error: cannot cast from 'double' to 'int *'
}
