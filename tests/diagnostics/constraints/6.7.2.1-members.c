// flags: -std=c17 -pedantic
struct p2 { int; int x; }; // warning: declaration does not declare anything
struct p3 {
    struct p3 itself; // error: has incomplete type 'struct p3'
    int function(void); // error: declared as a function
    int early[]; // error: not at the end
    int x;
};
struct flexible { int count; int items[]; };
struct flexible many[2]; // warning: structure with a flexible array member
struct only { int items[]; }; // error: with no other members
union either { int count; int items[]; }; // error: flexible array member in a union
struct p4 {
    int wide : 33; // error: exceeds its type
    int negative : -1; // error: negative width
    int zero : 0; // error: zero width
    int fraction : 1.5; // error: is not an integer constant
    _Bool truth : 2; // error: exceeds its type
    int x;
    int x; // error: duplicate member 'x'
};
struct p5 { int x; float real : 3; }; // error: has invalid type 'float'
