/* Signals (C17 7.14). */
#ifndef _SIGNAL_H
#define _SIGNAL_H

#include <bits/base.h>

typedef int sig_atomic_t;

#define SIG_DFL ((void (*)(int))0)
#define SIG_IGN ((void (*)(int))1)
#define SIG_ERR ((void (*)(int))-1)

#define SIGHUP 1
#define SIGINT 2
#define SIGQUIT 3
#define SIGILL 4
#define SIGTRAP 5
#define SIGABRT 6
#define SIGFPE 8
#define SIGKILL 9
#define SIGSEGV 11
#define SIGPIPE 13
#define SIGALRM 14
#define SIGTERM 15
#define SIGTTIN 21
#define SIGTTOU 22
#define SIGXCPU 24
#define SIGXFSZ 25
#define SIGVTALRM 26
#define SIGPROF 27
#define SIGWINCH 28
#define SIGBUS __SUNOS_OR(10, 7)
#define SIGUSR1 __SUNOS_OR(30, 10)
#define SIGUSR2 __SUNOS_OR(31, 12)
#define SIGCHLD __SUNOS_OR(20, 17)
#define SIGCONT __SUNOS_OR(19, 18)
#define SIGSTOP __SUNOS_OR(17, 19)
#define SIGTSTP __SUNOS_OR(18, 20)
#define SIGURG __SUNOS_OR(16, 23)
#define SIGIO __SUNOS_OR(23, 29)
#define SIGSYS __SUNOS_OR(12, 31)

void (*signal(int, void (*)(int)))(int);
int raise(int);

#ifdef __POSIX_NAMES
#include <sys/types.h>

#define NSIG 65
#define SIG_BLOCK __SUNOS_OR(1, 0)
#define SIG_UNBLOCK __SUNOS_OR(2, 1)
#define SIG_SETMASK __SUNOS_OR(4, 2)
#define SA_NOCLDSTOP __SUNOS_OR(8, 1)
#define SA_SIGINFO __SUNOS_OR(0x200, 4)
#define SA_RESTART __SUNOS_OR(2, 0x10000000)
#define SA_NODEFER __SUNOS_OR(0x20, 0x40000000)
#define SA_RESETHAND __SUNOS_OR(4, 0x80000000)

typedef struct { unsigned long __words[8 / sizeof(long)]; } sigset_t;

typedef struct {
    int si_signo, si_errno, si_code;
    __extension__ union {
        struct {
            pid_t si_pid;
            uid_t si_uid;
            int si_status;
        };
        void *si_addr;
    };
} siginfo_t;

struct sigaction {
    __extension__ union {
        void (*sa_handler)(int);
        void (*sa_sigaction)(int, siginfo_t *, void *);
    };
    sigset_t sa_mask;
    int sa_flags;
};

int sigaction(int, const struct sigaction *, struct sigaction *);
int sigprocmask(int, const sigset_t *, sigset_t *);
int sigemptyset(sigset_t *), sigfillset(sigset_t *);
int sigaddset(sigset_t *, int), sigdelset(sigset_t *, int), sigismember(const sigset_t *, int);
int kill(pid_t, int);
#endif

#endif
