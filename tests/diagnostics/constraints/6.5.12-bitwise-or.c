// flags: -std=c17 -pedantic
int f(float x) { return 1 | x; } // error: invalid operands to binary '|'
