// flags: -std=c17 -pedantic
struct point { int x; } s;
void f(const int c, int n)
{
    c++; // error: increment of read-only variable 'c'
    (n + 1)--; // error: lvalue required
    s++; // error: wrong type argument to increment
}
