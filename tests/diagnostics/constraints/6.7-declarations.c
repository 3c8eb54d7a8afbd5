// flags: -std=c17 -pedantic
int; // warning: declaration does not declare anything
struct { int x; }; // warning: declaration does not declare anything
void p3(int parameter)
{
    int twice;
    int twice; // error: redeclaration of 'twice'
    int parameter; // error: redeclaration of 'parameter'
    typedef int name;
    typedef long name; // error: conflicting types for 'name'
    enum { FIRST, FIRST }; // error: redeclaration of 'FIRST'
    typedef int row[parameter];
    typedef int row[parameter]; // error: redeclaration of 'row'
}
int p4;
long p4; // error: conflicting types for 'p4'
int function(int);
int function(long); // error: conflicting types for 'function'
int narrow();
int narrow(char); // error: conflicting types for 'narrow'
