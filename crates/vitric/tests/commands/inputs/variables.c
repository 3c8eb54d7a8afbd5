// Every kind of variable, for a debugger to print.
typedef unsigned long count;
typedef struct node Node;
enum colour { RED, GREEN = 5, BLUE = -2 };
struct node { int value; Node *next; };
struct flags { unsigned low : 3; int negative : 5; enum colour tint : 4; long long wide : 40; };
struct large { int numbers[12]; char name[8]; };
struct pair { float x, y; };

int global = 7;
static const char greeting[] = "hello";
static Node last = {2, 0}, first = {1, &last};
_Thread_local int per_thread = 11;

static int twice(int number) {
    return 2 * number;
}

static int look(char letter, struct pair point, struct large block, int rows, int grid[rows][rows], ...) {
    static short calls = 40;
    count total = 3;
    struct flags flags = {5, -3, BLUE, -123456789012};
    union { int whole; unsigned char bytes[4]; } both = {0x01010101};
    struct { int kind; union { int inner; float other; }; } nested = {1, {9}};
    _Alignas(64) int aligned[2] = {64, 65};
    int (*function)(int) = twice;
    long double extended = 1.5;
    double _Complex complex_number = 2.0;
    _Bool truth = 1;
    Node *list = &first;
    int unused;
    int squares[rows + 1];
    for (int index = 0; index <= rows; index++)
        squares[index] = index * index;
    calls++;
    {
        double total = 0.25;
        global += total > 0; // inner
    }
    return function(letter) + greeting[0] + per_thread; // outer
}

int main(void) {
    int grid[2][2] = {{1, 2}, {3, 4}};
    struct large block = {{[11] = 12}, "block"};
    __asm__ volatile("nop");
    return look('a', (struct pair){1.5f, -2}, block, 2, grid) == 0;
}
