// flags: -std=c17 -pedantic
int negative[-1]; // error: is negative
int empty[0]; // warning: zero-size arrays
int fraction[1.5]; // error: non-integer type
struct unknown incomplete[2]; // error: incomplete type 'struct unknown'
int functions[2](void); // error: array of functions
int decorated[static 2]; // error: not a parameter
void inner(int rows[2][const 2]); // error: not a parameter
int n;
int at_file_scope[n]; // error: variably modified 'at_file_scope' at file scope
void defined(int (*rows)[*]) {} // error: allowed only in a function prototype
void p2(void)
{
    static int kept[n]; // error: isn't constant
    extern int (*linked)[n]; // error: has linkage
    struct { int x; int member[n]; } s; // warning: to have a variably modified type
    int star[*]; // error: allowed only in a function prototype
}
