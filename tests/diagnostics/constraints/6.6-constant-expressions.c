// flags: -std=c17 -pedantic
int n, f(void);
enum p3 {
    ASSIGNS = (n = 1), // error: is not an integer constant
    STEPS = n++, // error: is not an integer constant
    CALLS = f(), // error: is not an integer constant
    SEQUENCES = (1, 2), // error: is not an integer constant
};
enum p4 {
    OVERFLOWS = 2147483647 + 1, // warning: integer overflow in expression // warning: not an integer constant expression
};
