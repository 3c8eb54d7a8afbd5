// flags: -Wall
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-function"
static void excused(void) {}
#pragma GCC diagnostic pop
static void blamed(void) {} // warning: 'blamed' defined but not used

void quiet(void)
{
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-variable"
    int spare;
#pragma GCC diagnostic pop
}

void loud(void) { int spare; } // warning: unused variable 'spare'
