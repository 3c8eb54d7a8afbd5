// flags: -std=c17 -pedantic
struct flags { int ready : 1; } s;
void f(void)
{
    sizeof(struct unknown); // error: 'sizeof' to incomplete type
    sizeof s.ready; // error: applied to a bit-field
    sizeof f; // warning: invalid application of 'sizeof'
    sizeof(void); // warning: invalid application of 'sizeof'
    _Alignof(struct unknown); // error: '_Alignof' to incomplete type
    _Alignof(void (void)); // warning: invalid application of '_Alignof'
}
