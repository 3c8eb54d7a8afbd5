// flags: -std=c17 -pedantic
int n;
int p2[2] = {1, 2, 3}; // warning: excess elements
struct point { int x; } also_p2 = {1, 2}; // warning: excess elements
char text[2] = "abc"; // warning: is too long
struct unknown p3 = {0}; // error: incomplete type
int p4 = n; // error: initializer element is not constant
void f(void)
{
    int variable[n] = {0}; // error: can be initialized only with '{}'
    static int *also_p4 = &variable[0]; // error: initializer element is not constant
    extern int p5 = 1; // error: has both 'extern' and an initializer
}
int p6[2] = {[2] = 1}; // error: exceeds array bounds
int negative[] = {[-1] = 1}; // error: exceeds array bounds
struct point not_array = {[0] = 1}; // error: not an array
struct point p7 = {.y = 1}; // error: no member named 'y'
int not_record[2] = {.x = 1}; // error: not a structure or union
