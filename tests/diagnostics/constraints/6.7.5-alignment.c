// flags: -std=c17 -pedantic
typedef _Alignas(8) int name; // error: alignment specified for a typedef
struct flags { _Alignas(8) int ready : 1; }; // error: alignment specified for a bit-field
_Alignas(8) void function(void); // error: alignment specified for a function
void p2(_Alignas(8) int parameter) // error: alignment specified for a parameter
{
    register _Alignas(8) int fast; // error: alignment specified for a 'register' object
}
_Alignas(3) char p3; // error: not a positive power of 2
_Alignas(1) int p4; // error: cannot reduce the alignment
