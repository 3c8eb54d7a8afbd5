// flags: -std=c17 -pedantic
int f(int *p) { return p ^ 1; } // error: invalid operands to binary '^'
