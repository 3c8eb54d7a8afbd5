// flags: -std=c17 -pedantic
int f(double d) { return d & 1; } // error: invalid operands to binary '&'
