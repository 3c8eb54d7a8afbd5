// flags: -std=c17 -pedantic
void p1(int n, int *p)
{
    p += p; // error: invalid operands to binary '+'
    p -= 1.0; // error: invalid operands to binary '-'
    n += p; // error: makes integer from pointer
}
void p2(int *p, double d)
{
    p *= 2; // error: invalid operands to binary '*'
    d %= 2; // error: invalid operands to binary '%'
    d <<= 1; // error: invalid operands to binary '<<'
}
