// flags: -std=c17 -pedantic
int a = 08; // error: invalid digit '8' in octal constant
int b = 12abc; // error: invalid suffix 'abc' on integer constant
double c = 1.2.3; // error: too many decimal points
double d = 1e+; // error: exponent has no digits
double e = 0x1.8; // error: needs an exponent
float f = 1.0ff; // error: invalid suffix 'ff' on floating constant
