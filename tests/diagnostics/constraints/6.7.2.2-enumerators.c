// flags: -std=c17 -pedantic
int n;
enum { VARIABLE = n }; // error: is not an integer constant
enum { FRACTION = 1.5 }; // error: is not an integer constant
enum { LARGE = 0x80000000 }; // warning: outside the range of 'int'
enum { LAST = 0x7fffffff, BEYOND }; // error: out of range
