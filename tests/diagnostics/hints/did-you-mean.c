struct account { int balance; };
typedef long money;
int deposit(int amount);
int f(struct account *account, int count)
{
    mony total; // error: unknown type name 'mony'; did you mean 'money'?
    flaot rate; // error: unknown type name 'flaot'; did you mean 'float'?
    total = rate;
    retrun 0; // error: 'retrun' undeclared; did you mean 'return'?
    whlie (count); // error: did you mean 'while'?
    cuont++; // error: 'cuont' undeclared; did you mean 'count'?
    depost(1); // error: implicit declaration of function 'depost'; did you mean 'deposit'?
    return account->balence; // error: no member named 'balence'; did you mean 'balance'?
}
account *open_account(void); // error: unknown type name 'account'; did you mean 'struct account'?
