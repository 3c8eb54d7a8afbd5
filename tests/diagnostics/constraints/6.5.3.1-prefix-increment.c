// flags: -std=c17 -pedantic
int array[2];
void f(const int c)
{
    --c; // error: decrement of read-only variable 'c'
    ++array; // error: array type
    ++5; // error: lvalue required
}
