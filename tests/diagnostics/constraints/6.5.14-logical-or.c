// flags: -std=c17 -pedantic
struct point { int x; } s;
int f(int n) { return n || s; } // error: where a scalar is required
