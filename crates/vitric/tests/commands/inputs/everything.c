/* Every kind of symbol and section that a unit can have. Some names are keywords in Intel syntax. */
int printf(const char *, ...);

int si = 3, byte[100] = {[50] = 4}, offset, *eax = &byte[50];
static const char *const names[] = {"a", "b"};
static const struct { char tag; short count; long long wide; char text[3]; } record = {1, 2, 9, "xyz"};
__thread int counter = 4, zeroed;
int kept __attribute__((section("own_section"))) = 12;
extern int absent(void) __attribute__((weak));

__asm__(".macro nothing\n.endm\n.pushsection .rodata\nfrom_text: .long 41\n.popsection");
extern const int from_text __attribute__((visibility("hidden")));

__attribute__((constructor(200))) static void early(void) { printf("early\n"); }

static int shl(int n) {
    switch (n) {
    case 0: return 1;
    case 1: return 9;
    case 2: return 4;
    case 3: return 7;
    case 4: return 2;
    default: return 0;
    }
}
int other_name(int) __attribute__((alias("shl")));

static double with_assembly(int n) {
    static const int steps[] = {0, &&second - &&first};
    goto *(&&first + steps[n]);
first:
    return 0;
second:
    __asm__ goto("nothing; jmp %l0" :::: third);
    return 0.5;
third:
    switch (si) {
    case 0: return 0.25;
    case 1: return 2;
    case 2: return 3;
    case 3: return 1.5;
    case 4: return 8;
    }
    return 0;
}

int main(void) {
    printf("%d %d %.2f %s %s %d %lld %d %d %d %d\n", other_name(3), si + offset, with_assembly(1), names[shl(0)],
           "\"quoted\"\\\té", ++counter + zeroed, record.wide, *eax, kept, absent ? absent() : 0, from_text);
}
