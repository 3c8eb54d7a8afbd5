// flags: -std=c17 -pedantic
typedef void action(void);
action p2 {} // error: expected ';' before '{'
struct unknown p3(void) {} // error: function returns incomplete type
register void p4(void) {} // error: invalid storage class 'register'
void p5(int) {} // warning: omitting parameter names
void p6(a) int a, b; {} // error: declaration for parameter 'b' but no such parameter
void stored(a) static int a; {} // error: storage class specified for parameter 'a'
void untyped(a) {} // warning: type of 'a' defaults to 'int'
