// flags: -std=c17 -pedantic
static implicit; // warning: type of 'implicit' defaults to 'int'
int char a; // error: two or more data types
signed unsigned b; // error: invalid combination of type specifiers
long long long c; // error: one 'long' too many
short double d; // error: invalid combination of type specifiers
unsigned float e; // error: invalid combination of type specifiers
_Complex int f; // warning: allows '_Complex' only with
