// flags: -std=c17 -pedantic
struct unknown;
void f(int n)
{
    _Generic(n, default: 1, default: 2); // error: duplicate 'default'
    _Generic(n, int: 1, signed: 2); // error: two associations compatible with 'int'
    _Generic(n, long: 1); // error: not compatible with any association
    _Generic(n, struct unknown: 1, int: 2); // warning: not a complete object type
    _Generic(n, int (*)[n]: 1, int: 2); // error: variably modified type
}
