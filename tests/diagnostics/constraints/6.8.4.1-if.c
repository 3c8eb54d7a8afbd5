// flags: -std=c17 -pedantic
struct point { int x; } s;
void f(void) { if (s) return; } // error: where a scalar is required
