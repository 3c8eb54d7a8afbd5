/* What the library asks of a kernel, on a machine that has only a console and memory. All else fails with ENOSYS. */
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "../../../libc/system/call.h"

enum { FIRMWARE_READ, FIRMWARE_WRITE, CONSOLE_DESCRIPTORS = 3, PAGE = 4096, OWN_PROCESS = 1 };

static long transfer(long service, int descriptor, long buffer, long count) {
    struct { int descriptor; long buffer, count; } block = {descriptor, buffer, count};
    long result;
    __asm__ volatile("trap %1, %2, %0" : "=r"(result) : "r"(service), "r"(&block) : "memory");
    return result < 0 ? -EBADF : result;
}

static long halt(long status) {
    for (;;) __asm__ volatile("halt %0" : : "r"(status));
}

/* The heap lies above the largest program, where the simulator always starts with zeros. Pages that are given back
   wait in a list, each run with this at its start. */
#define HEAP_START (1ul << 32)
#define HEAP_END (1ul << 36)
static struct spare {
    struct spare *next;
    size_t size;
} *spares;
static size_t heap_top = HEAP_START;

static long map(size_t size) {
    if (size > HEAP_END) return -ENOMEM;
    size = (size + PAGE - 1) & -PAGE;
    struct spare **link = &spares;
    while (*link && (*link)->size < size) link = &(*link)->next;
    if (!*link) return size > HEAP_END - heap_top ? -ENOMEM : (heap_top += size) - size;
    char *start = (char *)*link + ((*link)->size -= size);
    if (!(*link)->size) *link = (*link)->next;
    for (long *word = (long *)start; word < (long *)(start + size); word += 8)
        word[0] = word[1] = word[2] = word[3] = word[4] = word[5] = word[6] = word[7] = 0;
    return (long)start;
}

static long unmap(struct spare *start, size_t size) {
    *start = (struct spare){spares, (size + PAGE - 1) & -PAGE};
    spares = start;
    return 0;
}

/* A signal can come only from the program itself. */
static struct action {
    void (*handler)(int);
    unsigned long flags, restorer, mask;
} actions[NSIG];
static unsigned long blocked, pending;

static long deliver(void) {
    for (int number = 1; pending & ~blocked; number = number % (NSIG - 1) + 1) {
        unsigned long bit = 1ul << (number - 1), former = blocked;
        struct action action = actions[number];
        if (!(pending & ~blocked & bit)) continue;
        pending &= ~bit;
        if (action.handler == SIG_DFL) halt(128 + number);
        if (action.handler == SIG_IGN) continue;
        if (action.flags & SA_RESETHAND) actions[number].handler = SIG_DFL;
        blocked |= action.mask | (action.flags & SA_NODEFER ? 0 : bit);
        action.handler(number);
        blocked = former;
    }
    return 0;
}

static long set_action(unsigned long number, const struct action *wanted, struct action *former) {
    if (number - 1 >= NSIG - 1 || (wanted && number == SIGKILL)) return -EINVAL;
    *former = actions[number];
    if (wanted) actions[number] = *wanted;
    return 0;
}

static long set_mask(int how, const unsigned long *wanted, unsigned long *former) {
    unsigned long old = blocked;
    if (wanted) blocked = how == SIG_BLOCK ? old | *wanted : how == SIG_UNBLOCK ? old & ~*wanted : *wanted;
    if (former) *former = old;
    return deliver();
}

static long send(long process, unsigned long number) {
    if (process != OWN_PROCESS || number >= NSIG) return process != OWN_PROCESS ? -ESRCH : -EINVAL;
    if (number) pending |= 1ul << (number - 1);
    return deliver();
}

long __system_call(long number, long first, long second, long third, long fourth, long fifth, long sixth) {
    int is_console = (unsigned long)first < CONSOLE_DESCRIPTORS;
    switch (number) {
    case SYS_read: return transfer(FIRMWARE_READ, first, second, third);
    case SYS_write: return transfer(FIRMWARE_WRITE, first, second, third);
    case SYS_close: return is_console ? 0 : -EBADF;
    case SYS_lseek: return is_console ? -ESPIPE : -EBADF;
    /* Taken for a terminal, the console gets each line as it ends. */
    case SYS_ioctl: return is_console && second == TIOCGWINSZ ? *(struct winsize *)third = (struct winsize){0}, 0 : -ENOTTY;
    case SYS_mmap: return fourth & MAP_ANONYMOUS && !(fourth & MAP_FIXED) ? map(second) : -ENODEV;
    case SYS_munmap: return unmap((struct spare *)first, second);
    case SYS_rt_sigaction: return set_action(first, (struct action *)second, (struct action *)third);
    case SYS_rt_sigprocmask: return set_mask(first, (unsigned long *)second, (unsigned long *)third);
    case SYS_getpid: return OWN_PROCESS;
    case SYS_kill: return send(first, second);
    case SYS_exit_group: return halt(first);
    default: return -ENOSYS;
    }
}
