// flags: -std=c17 -pedantic
auto int p2; // error: specifies 'auto'
register int also_p2; // error: specifies 'register'
static int p3 = 1;
static int p3 = 2; // error: redefinition of 'p3'
static void twice(void) {}
static void twice(void) {} // error: redefinition of 'twice'
