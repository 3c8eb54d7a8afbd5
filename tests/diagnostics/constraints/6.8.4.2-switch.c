// flags: -std=c17 -pedantic
void p1(double d) { switch (d) {} } // error: is not an integer
void p2(int n)
{
    switch (n) {
        int variable[n];
    case 1:; // error: switch jumps into the scope of an identifier with variably modified type
    }
}
void p3(int n)
{
    switch (n) {
    case n: // error: is not an integer constant
    case 1:
    case 2 - 1: // error: duplicate case value 1
    case 0x100000001: // error: duplicate case value 1
    default:
    default:; // error: multiple default labels
    }
}
