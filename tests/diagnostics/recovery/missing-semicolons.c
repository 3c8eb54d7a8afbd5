struct point { int x, y; } // error: expected ';' before 'int'
int twice(int n)
{
    int result = n * 2 // error: expected ';' before 'return'
    return result // error: expected ';' before '}'
}
int still_checked(void) { return missing; } // error: 'missing' undeclared
