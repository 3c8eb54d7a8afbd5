// flags: -std=c17 -pedantic
static extern int p2; // error: multiple storage classes
typedef _Thread_local int also_p2; // error: multiple storage classes
void p3(void)
{
    _Thread_local int counter; // error: must be 'static' or 'extern'
    static void inner(void); // error: invalid storage class 'static' for function 'inner'
}
_Thread_local int shared;
extern int shared; // error: disagree on whether it is thread-local
_Thread_local void p4(void); // error: invalid storage class '_Thread_local'
