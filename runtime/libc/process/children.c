/* Starting other processes and waiting for them. */

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../system/call.h"

pid_t getpid(void) { return RAW_CALL(getpid, 0); }
pid_t getppid(void) { return RAW_CALL(getppid, 0); }
void _exit(int status) { _Exit(status); }

/* On SPARC the child does not get a zero. */
pid_t __fork(void) {
    pid_t parent = RAW_CALL(getpid, 0), child = CALL(fork, 0);
    return RAW_CALL(getpid, 0) == parent ? child : 0;
}

pid_t fork(void) { return __fork(); }
pid_t waitpid(pid_t child, int *status, int flags) { return CALL(wait4, child, status, flags); }
pid_t wait(int *status) { return CALL(wait4, -1, status); }

int execve(const char *path, char *const arguments[], char *const variables[]) {
    return CALL(execve, path, arguments, variables);
}

int execv(const char *path, char *const arguments[]) { return execve(path, arguments, environ); }

int execvp(const char *name, char *const arguments[]) {
    if (strchr(name, '/')) return execv(name, arguments);
    const char *folder = getenv("PATH");
    int error = ENOENT;
    for (folder = folder ? folder : "/bin:/usr/bin";; folder++) {
        char path[PATH_MAX] = "";
        size_t length = strcspn(folder, ":");
        if (length + strlen(name) + 2 > sizeof path) return fail_with(ENAMETOOLONG);
        execv(strcat(strcat(strncat(path, folder, length), length ? "/" : ""), name), arguments);
        if (errno != ENOENT && errno != ENOTDIR) error = errno;
        if (!*(folder += length)) return fail_with(error);
    }
}
