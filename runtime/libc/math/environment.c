/* Rounding modes and exception flags. No exception traps, so raising one is setting its flag. */

#include <fenv.h>

enum { ROUNDING = FE_TOWARDZERO | FE_UPWARD };

fenv_t __get_environment(void);
void __set_environment(fenv_t);

static int change(fenv_t bits, fenv_t values) {
    __set_environment((__get_environment() & ~bits) | (values & bits));
    return 0;
}

int feclearexcept(int flags) { return change(flags & FE_ALL_EXCEPT, 0); }
int feraiseexcept(int flags) { return change(flags & FE_ALL_EXCEPT, flags); }
int fetestexcept(int flags) { return __get_environment() & flags & FE_ALL_EXCEPT; }
int fegetexceptflag(fexcept_t *saved, int flags) { return *saved = fetestexcept(flags), 0; }
int fesetexceptflag(const fexcept_t *saved, int flags) { return change(flags & FE_ALL_EXCEPT, *saved); }
int fegetround(void) { return __get_environment() & ROUNDING; }
int fesetround(int mode) { return mode & ~ROUNDING ? -1 : change(ROUNDING, mode); }
int fegetenv(fenv_t *saved) { return *saved = __get_environment(), 0; }
int feholdexcept(fenv_t *saved) { return fegetenv(saved), feclearexcept(FE_ALL_EXCEPT); }
int fesetenv(const fenv_t *saved) { return change(ROUNDING | FE_ALL_EXCEPT, saved == FE_DFL_ENV ? 0 : *saved); }

int feupdateenv(const fenv_t *saved) {
    int raised = fetestexcept(FE_ALL_EXCEPT);
    return fesetenv(saved), feraiseexcept(raised);
}
