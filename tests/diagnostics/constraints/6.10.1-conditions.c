#if 1.5 // error: floating constant in preprocessor expression
#endif
#if "text" // error: expected a value
#endif
#if 1 / 0 // error: division by zero
#endif
#if 1 = 1 // error: missing binary operator before '='
#endif
#if (1 // error: expected ')'
#endif
#if defined // error: requires an identifier
#endif
#if 0x7fffffffffffffff + 1 // warning: integer overflow
#endif
#if 09 // error: invalid digit '9' in octal constant
#endif
#if // error: expected a value
#endif
int x;
