// flags: -std=c17 -pedantic
int array(void)[2]; // error: function returning an array
int function(void)(void); // error: function returning a function
void p2(static int n); // error: 'static' specified for parameter 'n'
void p3(a, b); // error: parameter names (without types)
struct unknown;
void p4(struct unknown u) {} // error: parameter 'u' has incomplete type
void crowded(void, int); // error: 'void' must be the only parameter
