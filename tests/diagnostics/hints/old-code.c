// flags: -fpermissive
count; // warning: type of 'count' defaults to 'int'
main() // warning: type of 'main' defaults to 'int'
{
    int *p = count; // warning: makes pointer from integer
    long *q = p; // warning: incompatible pointer types
    return helper(q); // warning: implicit declaration of function 'helper'
}
