// flags: -Wall -Wextra
static int never_called(void) { return 0; } // warning: 'never_called' defined but not used
static inline int helper(void) { return 0; }
static int never_read; // warning: 'never_read' defined but not used
int f(int used, int idle, __attribute__((unused)) int excused) // warning: unused parameter 'idle'
{
    int spare; // warning: unused variable 'spare'
    int written; // warning: variable 'written' set but not used
    int silenced;
    written = used;
    (void)silenced;
    used == 1; // warning: value computed is not used; did you mean '='?
done: // warning: label 'done' defined but not used
    return used;
}
