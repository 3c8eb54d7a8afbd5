// flags: -std=c17 -pedantic
inline int p2; // warning: is not a function, but is declared 'inline'
_Noreturn int also_p2; // warning: is not a function, but is declared '_Noreturn'
static int hidden;
inline int p3(void)
{
    static int calls; // warning: 'calls' is static but used in inline function 'p3'
    return calls + hidden; // warning: 'hidden' is static but used in inline function 'p3'
}
_Noreturn int main(void); // warning: 'main' cannot have a function specifier
