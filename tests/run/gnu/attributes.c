/* The attributes that change what a program does. */
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

struct __attribute__((packed)) header { char kind; uint32_t length; uint16_t parts[2]; };
struct spaced { char a; char b __attribute__((aligned(8))); } __attribute__((aligned(32)));
typedef uint32_t __attribute__((aligned(1), may_alias)) loose32;
typedef int small __attribute__((mode(QI)));
enum __attribute__((packed)) level { LOW, HIGH = 200 };
typedef union { int *number; char *text; } either __attribute__((transparent_union));

static int target(int n) { return n + 1; }
int other_name(int) __attribute__((alias("target")));
extern int absent(void) __attribute__((weak));
static int also_absent(void) __attribute__((weakref("nowhere")));
int renamed(int) __asm__("abs");

__attribute__((section("numbers"), used)) static const int first = 20, second = 22;
extern const int __start_numbers[], __stop_numbers[];

__attribute__((constructor(200))) static void late(void) { puts("late"); }
__attribute__((constructor(101))) static void early(void) { puts("early"); }
__attribute__((destructor)) static void last(void) { puts("last"); }
extern inline __attribute__((always_inline, gnu_inline)) int nowhere_else(int n) { return n * 3; }
__attribute__((optimize("wrapv"), noinline)) static int is_largest(int n) { return n + 1 < n; }
__attribute__((optimize("-fno-strict-aliasing"), noinline)) static int punned(int *n, float *x) { *n = 1; *x = 0; return *n; }
static int is_set(either pointer) { return pointer.number != NULL; }

int main(void)
{
    struct header h = {1, 70000, {2, 3}};
    char bytes[8] = {0};
    int sum = 0;
    *(loose32 *)(bytes + 1) = 0x01010101;
    printf("%d %d %d\n", (int)sizeof h, (int)offsetof(struct spaced, b), (int)_Alignof(struct spaced));
    printf("%d %d %d %d\n", (int)sizeof(small), (int)sizeof(enum level), h.length + h.parts[1], bytes[4] + bytes[5]);
    for (const int *p = __start_numbers; p < __stop_numbers; p++)
        sum += *p;
    printf("%d %d %d %d\n", other_name(1), absent ? absent() : -1, also_absent ? 1 : 0, renamed(-4));
    printf("%d %d %d %d\n", sum, nowhere_else(2), is_set(bytes), is_set(NULL));
    printf("%d %d\n", is_largest(INT32_MAX), punned(&sum, (float *)&sum));
    return 0;
}
