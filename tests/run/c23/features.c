// flags: -std=c23
// The new keywords, constexpr, auto, typed enumerations, attributes and the smaller changes.
#include <stdarg.h>
#include <stdckdint.h>
#include <stddef.h>
#include <stdio.h>

enum small : unsigned char { FIRST = 1, LAST = 255 };
enum large { HUGE_ONE = 0x1'0000'0000 };
constexpr int count = 0b11;
constexpr struct { int rows; double scale; } shape = {count + 1, 0.5};
static int table[shape.rows];
static_assert(sizeof table == 4 * sizeof(int));

static const unsigned char own_start[] = {
#embed "features.c" limit(8) suffix(, 0)
};

[[nodiscard]] static int first_of(...)
{
    va_list list;
    va_start(list);
    int first = va_arg(list, int);
    va_end(list);
    return first;
}

static bool is_null([[maybe_unused]] int, const void *pointer) { return pointer == nullptr; }

int main()
{
    auto half = shape.scale;
    auto text = "text";
    typeof_unqual(const int) changing = 1;
    nullptr_t nothing = nullptr;
    int n = 2, zeroed[n] = {}, sum;
    alignas(16) struct { int a, b; } empty = {};
    switch (n) {
    case count - 1:
        changing++;
        [[fallthrough]];
    default:
        int declared_after_label = 1;
        changing += declared_after_label;
    end:
    }
    printf("%d %d %d\n", (int)sizeof(enum small), _Generic(LAST, unsigned char: 1, default: 0), HUGE_ONE > 1);
    printf("%g %s %d %d %d\n", half, text, changing, is_null(0, nothing), _Generic(true, bool: 1, default: 0));
    printf("%d %d %s %d\n", zeroed[1] + empty.b, first_of(7), own_start, ckd_add(&sum, 0x7fff'ffff, n));
    return 0;
}
