// flags: -std=c17 -pedantic
struct point { int x; } s;
void f(int *p, double d)
{
    +p; // error: wrong type argument to unary '+'
    -p; // error: wrong type argument to unary '-'
    ~d; // error: wrong type argument to unary '~'
    !s; // error: where a scalar is required
}
