/* A little of everything that a compiler prints. */
int printf(const char *, ...);
extern __thread int outer;
static __thread int inner = 1;
struct big { long words[20]; } first, second = {{1, 2}};
static const char *const names[] = {"zero", "one", "two"};
float samples[64];

long double mix(long double a, float b, unsigned long c) { return (a - b) / c + (long)a; }
unsigned __int128 wide(unsigned __int128 a, int n) { return a * a >> n; }
void scale(float by) { for (int i = 0; i < 64; i++) samples[i] *= by; }
int next(int *counter) { return __atomic_add_fetch(counter, outer + inner++, __ATOMIC_SEQ_CST); }

int choose(int n, short s, unsigned char c) {
    switch (n) {
    case 0: return s / c;
    case 1: first = second; return 0;
    case 2: return printf("%s %f\n", names[c], 1.5);
    case 3: return __builtin_ctz(s);
    case 4: return s > c ? s : c;
    default: return choose(n - 1, s, c) % 7;
    }
}
