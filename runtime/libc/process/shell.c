/* Running commands with the shell. */

#include <signal.h>
#include <stdlib.h>

#include "../stdio/stream.h"

static _Noreturn void become_shell(const char *command) {
    RAW_CALL(execve, "/bin/sh", ((const char *[]){"sh", "-c", command, NULL}), environ);
    _Exit(127);
}

static int status_of(pid_t child) {
    int status;
    while (CALL(wait4, child, &status) < 0)
        if (errno != EINTR) return -1;
    return status;
}

/* While the command runs, the keyboard's signals are for it alone. */
int system(const char *command) {
    if (!command) return !RAW_CALL(faccessat, AT_FDCWD, "/bin/sh");
    struct sigaction ignore = {.sa_handler = SIG_IGN}, on_interrupt, on_quit;
    sigaction(SIGINT, &ignore, &on_interrupt);
    sigaction(SIGQUIT, &ignore, &on_quit);
    pid_t child = __fork();
    int status = child > 0 ? status_of(child) : -1;
    sigaction(SIGINT, &on_interrupt, NULL);
    sigaction(SIGQUIT, &on_quit, NULL);
    if (!child) become_shell(command);
    return status;
}

FILE *popen(const char *command, const char *mode) {
    int ends[2], writes = *mode == 'w';
    if (*mode != 'r' && !writes) return errno = EINVAL, NULL;
    if (CALL(pipe2, ends, O_CLOEXEC)) return NULL;
    int ours = ends[writes], theirs = ends[!writes], standard = !writes;
    FILE *stream = __new_stream(ours, writes ? O_WRONLY : O_RDONLY);
    if (stream && !(stream->child = __fork())) {
        theirs == standard ? RAW_CALL(fcntl, theirs, F_SETFD, 0) : RAW_CALL(dup3, theirs, standard);
        become_shell(command);
    }
    RAW_CALL(close, theirs);
    if (stream && stream->child > 0) return stream;
    stream ? fclose(stream) : RAW_CALL(close, ours);
    return NULL;
}

int pclose(FILE *stream) {
    pid_t child = stream->child;
    fclose(stream);
    return status_of(child);
}
