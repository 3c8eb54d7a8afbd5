// flags: -std=c17 -pedantic
unsigned long long huge = 0x10000000000000000; // warning: integer constant is too large for its type
unsigned long long big = 18446744073709551615; // warning: so large that it is unsigned
