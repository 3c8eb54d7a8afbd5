bool is_ready; // error: unknown type name 'bool'
void *nothing = NULL; // error: 'NULL' undeclared
double f(void)
{
    printf("%d\n", 1); // warning: implicit declaration of library function 'printf'
    strlen(1.5); // warning: library function 'strlen' // error: incompatible types: passing 'double'
    return helper(); // error: implicit declaration of function 'helper'
}
