void f(int n)
{
    if (n);
        n = 1;
    else // error: 'else' without a previous 'if'
        n = 2;
}
