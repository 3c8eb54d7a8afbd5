// flags: -std=c17 -pedantic
void f(int n) { switch (n) { default: continue; } } // error: not within a loop
