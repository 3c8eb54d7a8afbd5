// flags: -std=c17 -pedantic
void f(double d, int *p)
{
    d << 1; // error: invalid operands to binary '<<'
    1 >> p; // error: invalid operands to binary '>>'
}
