// flags: -std=c17 -pedantic
static void promised(void); // warning: 'promised' used but never defined
void f(void) { promised(); }
