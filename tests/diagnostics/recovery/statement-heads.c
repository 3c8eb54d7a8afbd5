int f(int n)
{
    if (n > ) { // error: expected an expression before ')'
        first = 1; // error: 'first' undeclared
    } else
        second = 2; // error: 'second' undeclared
    for (i = 0; i < n; i++) // error: 'i' undeclared
        third++; // error: 'third' undeclared
    for (n = 0, n < 3, n++) // error: expected ';' before ')'
        n--;
    while (n > 0 { // error: expected ')' before '{'
        n--;
    }
    int list[] = {1, 2 3}; // error: expected '}' before '3'
    return f(n; // error: expected ')' before ';'
}
