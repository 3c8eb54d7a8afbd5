// flags: -std=c23
int n;
constexpr unsigned char narrow = 256; // error: cannot hold this value exactly // warning: overflow in conversion
constexpr unsigned negative = -1; // error: cannot hold this value exactly
constexpr float rounded = 0.1; // error: cannot hold this value exactly
constexpr int *address = &n; // error: cannot hold this value exactly
constexpr int unset; // error: needs an initializer
struct point { int x; };
struct point { long x; }; // error: redefinition of 'struct point'
enum small : unsigned char { TOO_LARGE = 256 }; // error: out of range
enum real : double { ONE }; // error: invalid underlying type
void none();
void f(void)
{
    auto untyped; // error: needs a plain name and an initializer
    none(1); // error: too many arguments
    nullptr + 1; // error: arithmetic on a pointer
    static int *kept = (int[]){1}; // error: initializer element is not constant
}
