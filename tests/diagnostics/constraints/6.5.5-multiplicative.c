// flags: -std=c17 -pedantic
void f(int *p, double d)
{
    p * 2; // error: invalid operands to binary '*'
    2 / p; // error: invalid operands to binary '/'
    d % 2; // error: invalid operands to binary '%' (have 'double' and 'int')
}
