// flags: -std=c17 -pedantic
void nothing(void) { return 1; } // error: 'return' with a value, in a function returning void
void passes_on(void) { return nothing(); } // warning: with an expression in a function returning void
int something(void) { return; } // error: 'return' with no value
