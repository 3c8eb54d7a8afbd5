// flags: -std=c17 -pedantic
struct flags { int ready : 1; } s;
void p1(register int r)
{
    &1; // error: lvalue required as unary '&' operand
    &s.ready; // error: address of a bit-field
    &r; // error: address of register variable 'r'
}
void p2(int n)
{
    *n; // error: unary '*' needs a pointer
}
