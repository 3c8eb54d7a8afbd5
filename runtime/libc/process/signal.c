/* Signals. */

#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>

#include "../../targets/facts.h"
#include "../system/call.h"

enum { SA_RESTORER = __SUNOS_OR(0, 0x4000000), WORD_BITS = 8 * sizeof(long) };

struct kernel_action {
    void (*handler)(int);
    unsigned long flags;
    char *restorer;
    sigset_t mask;
};

/* Where a handler returns to. */
extern char __return_from_signal[], __return_from_signal_with_info[];

int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    struct kernel_action wanted = {0}, former, *given = action ? &wanted : NULL;
    if (action) {
        char *restorer = action->sa_flags & SA_SIGINFO ? __return_from_signal_with_info : __return_from_signal;
        unsigned flags = action->sa_flags | SA_RESTORER;
        wanted = (struct kernel_action){action->sa_handler, flags, restorer, action->sa_mask};
    }
#ifdef __RETURN_OFFSET
    if (CALL(rt_sigaction, number, given, &former, (long)wanted.restorer - __RETURN_OFFSET, sizeof(sigset_t))) return -1;
#else
    if (CALL(rt_sigaction, number, given, &former, sizeof(sigset_t))) return -1;
#endif
    if (old) *old = (struct sigaction){{former.handler}, former.mask, former.flags & ~SA_RESTORER};
    return 0;
}

void (*signal(int number, void (*handler)(int)))(int) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    return sigaction(number, &action, &action) ? SIG_ERR : action.sa_handler;
}

int sigprocmask(int how, const sigset_t *set, sigset_t *old) {
    return CALL(rt_sigprocmask, how, set, old, sizeof *set);
}

int kill(pid_t process, int number) { return CALL(kill, process, number); }
int raise(int number) { return CALL(kill, RAW_CALL(getpid, 0), number); }

void abort(void) {
    sigprocmask(SIG_UNBLOCK, &(sigset_t){{1 << (SIGABRT - 1)}}, NULL);
    raise(SIGABRT);
    signal(SIGABRT, SIG_DFL);
    raise(SIGABRT);
    _Exit(127);
}

int sigemptyset(sigset_t *set) { return *set = (sigset_t){{0}}, 0; }
int sigfillset(sigset_t *set) { return __builtin_memset(set, 0xff, sizeof *set), 0; }

int sigismember(const sigset_t *set, int number) {
    unsigned bit = number - 1;
    return bit < NSIG - 1 ? (int)(set->__words[bit / WORD_BITS] >> bit % WORD_BITS & 1) : fail_with(EINVAL);
}

static int set_member(sigset_t *set, int number, int wanted) {
    int is_member = sigismember(set, number), bit = number - 1;
    if (is_member < 0) return -1;
    set->__words[bit / WORD_BITS] ^= (unsigned long)(is_member != wanted) << bit % WORD_BITS;
    return 0;
}

int sigaddset(sigset_t *set, int number) { return set_member(set, number, 1); }
int sigdelset(sigset_t *set, int number) { return set_member(set, number, 0); }

void *__save_signal_mask(sigjmp_buf place, int saves_mask) {
    if ((place->__has_mask = saves_mask)) sigprocmask(SIG_BLOCK, NULL, (sigset_t *)place->__mask);
    return place;
}

void siglongjmp(sigjmp_buf place, int value) {
    if (place->__has_mask) sigprocmask(SIG_SETMASK, (sigset_t *)place->__mask, NULL);
    longjmp(place, value);
}
