// flags: -std=c17 -pedantic
restrict int p2; // error: invalid use of 'restrict'
void (*restrict function)(void); // error: invalid use of 'restrict'
typedef int pair[2];
_Atomic pair p3; // error: cannot qualify the array or function type
