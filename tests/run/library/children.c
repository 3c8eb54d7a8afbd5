// needs: processes
/* Child processes. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(void) {
    setenv("ONE", "1", 1);
    int status = system("echo shell $ONE; exit 3");
    printf("%d\n", WEXITSTATUS(status));
    char line[16];
    FILE *pipe = popen("echo piped", "r");
    printf("%s", fgets(line, sizeof line, pipe));
    printf("%d\n", pclose(pipe));
    fflush(stdout);
    if (!fork()) raise(SIGKILL);
    wait(&status);
    printf("%d\n", WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}
