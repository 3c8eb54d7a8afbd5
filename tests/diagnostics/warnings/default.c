__attribute__((deprecated("use fresh"))) int stale(void);
__attribute__((warn_unused_result)) int must_check(void);
int *f(int n, int list[10])
{
    int local[2];
    char small = 300; // warning: overflow in conversion from 'int' to 'char' changes the value to 44
    n = n / 0; // warning: division by zero
    n = n << 40; // warning: shift count >= width
    n = n >> -1; // warning: shift count is negative
    n = sizeof(long) == 4 ? 1 << 40 : 0;
    n = sizeof list; // warning: 'sizeof' on array function parameter 'list'
    n = (int)list; // warning: cast from pointer to integer of different size
    stale(); // warning: 'stale' is deprecated: use fresh
    must_check(); // warning: ignoring the return value of 'must_check'
    (void)must_check();
    return &local[1]; // warning: returns the address of the local variable 'local'
}
