// flags: -std=c17 -pedantic
_Static_assert(sizeof(int) == 1, "int is a byte"); // error: static assertion failed: "int is a byte"
int n;
_Static_assert(n, "not constant"); // error: is not an integer constant
