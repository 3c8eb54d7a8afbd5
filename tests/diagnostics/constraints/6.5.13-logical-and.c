// flags: -std=c17 -pedantic
struct point { int x; } s;
int f(void) { return s && 1; } // error: where a scalar is required
