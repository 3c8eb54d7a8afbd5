// flags: -std=c17 -pedantic
struct point { int x; } s;
void p2(void)
{
    while (s); // error: where a scalar is required
    do; while (s); // error: where a scalar is required
    for (; s;); // error: where a scalar is required
}
void p3(void)
{
    for (static int i;;); // warning: is not an automatic variable
    for (typedef int name;;); // warning: is not an automatic variable
}
