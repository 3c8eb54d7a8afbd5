/* Start-up, exit, signals and jumps. */
// needs: a kernel
#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static _Thread_local int counter = 40, zeroed[3];
static _Thread_local _Alignas(64) char aligned = 'a';
static volatile sig_atomic_t caught;
static jmp_buf place;
static sigjmp_buf masked_place;

__attribute__((constructor)) static void before(void) { puts("constructor"); }
__attribute__((destructor)) static void after(void) { puts("destructor"); }
static void first(void) { puts("first handler"); }
static void second(void) { puts("second handler"); }

static void note(int number) { caught = number; }
static void note_with_info(int number, siginfo_t *info, void *context) { caught = info->si_signo == number && info->si_pid == getpid(); }
static void leave(int number) { siglongjmp(masked_place, 7); }

static int descend(int depth) {
    volatile int own = depth;
    if (!depth) longjmp(place, 0);
    return descend(depth - 1) + own;
}

int main(int count, char **arguments) {
    printf("%d %d %d %d %c %d\n", count, !arguments[1], ++counter, zeroed[2], aligned, (int)((size_t)&aligned % 64));
    atexit(first), atexit(second);

    double kept = count * 1.5;
    switch (setjmp(place)) {
    case 0: {
        volatile char later[count * 300];
        for (int i = 0; i < count * 300; i++) later[i] = 0;
        descend(30);
        break;
    }
    case 1: printf("jumped %g\n", kept);
    }

    signal(SIGUSR1, note);
    raise(SIGUSR1);
    printf("%d ", caught == SIGUSR1);
    printf("%d ", signal(SIGUSR1, SIG_IGN) == note);
    sigset_t set;
    sigemptyset(&set), sigaddset(&set, SIGUSR2), sigprocmask(SIG_BLOCK, &set, NULL);
    sigaction(SIGUSR2, &(struct sigaction){.sa_sigaction = note_with_info, .sa_flags = SA_SIGINFO}, NULL);
    caught = 0, raise(SIGUSR2);
    printf("%d ", caught);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    printf("%d\n", caught);
    signal(SIGTERM, leave);
    for (volatile int round = 0; round < 2; round++)
        if (sigsetjmp(masked_place, 1)) puts("left the handler");
        else raise(SIGTERM);

    setenv("ONE", "1", 1), setenv("ONE", "2", 0), setenv("TWO", "3", 1), unsetenv("TWO");
    printf("%s %d\n", getenv("ONE"), !getenv("TWO"));
}
