// flags: -std=c17 -pedantic
void f(int n) { if (n) break; } // error: not within a loop or switch
