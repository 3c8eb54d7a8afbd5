// flags: -std=c17 -pedantic
struct unknown make(void);
int two(int, int *);
void p1(int n)
{
    n(); // error: is not a function or function pointer
    make(); // error: returns incomplete type
}
void p2(int n, double d)
{
    two(n); // error: too few arguments to function 'two'
    two(n, &n, n); // error: too many arguments to function 'two'
    two(n, d); // error: incompatible types: passing 'double' as argument 2 of 'two'
    two(&n, &n); // error: makes integer from pointer
}
