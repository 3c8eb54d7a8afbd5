// flags: -std=c17 -pedantic
struct fixed { const int id; } a, b;
int array[2];
void f(const int c, int n)
{
    c = 1; // error: assignment of read-only variable 'c'
    a = b; // error: assignment of read-only variable 'a'
    a.id = 1; // error: assignment of read-only member 'id'
    array = 0; // error: assignment to expression with array type
    n + 1 = 2; // error: lvalue required
    (int)n = 2; // error: lvalue required
    (n, n) = 2; // error: lvalue required
    (1 ? n : n) = 2; // error: lvalue required
}
