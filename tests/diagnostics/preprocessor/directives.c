#endif // error: #endif without #if
#else // error: #else without #if
#if 0
#else junk // warning: extra tokens at end of #else
#elif 1 // error: #elif after #else
#endif
#inclde <stdio.h> // error: did you mean #include?
#define // error: no macro name given
#define 1 // error: macro names must be identifiers
#undef defined // error: cannot be used as a macro name
#define F(a b) // error: expected ',' or ')'
#define V(...) __VA_OPT__(a // error: unterminated __VA_OPT__
#define __LINE__ 1 // warning: '__LINE__' redefined
#warning look   here // warning: #warning look here
#error stop // error: #error stop
#pragma pack(3) // warning: malformed
#pragma GCC poison banned
int banned; // error: attempt to use poisoned 'banned'
#define JOIN(a, b) a ## b
int JOIN(x, =) 1; // error: pasting 'x' and '=' does not give a valid preprocessing token
#if 1 // error: unterminated #if
