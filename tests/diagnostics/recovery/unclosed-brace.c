int f(int n)
{
    if (n) {
        while (n) {
            return 1; // error: expected '}' at end of input
