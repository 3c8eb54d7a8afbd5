/* System calls on the names of files. */

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "call.h"

enum { O_PATH = __SUNOS_OR(0x1000000, 0x200000) };

int access(const char *path, int mode) { return CALL(faccessat, AT_FDCWD, path, mode); }
int chdir(const char *path) { return CALL(chdir, path); }
int chmod(const char *path, mode_t mode) { return CALL(fchmodat, AT_FDCWD, path, mode); }
int mkdir(const char *path, mode_t mode) { return CALL(mkdirat, AT_FDCWD, path, mode); }
int rmdir(const char *path) { return CALL(unlinkat, AT_FDCWD, path, AT_REMOVEDIR); }
int unlink(const char *path) { return CALL(unlinkat, AT_FDCWD, path); }
int link(const char *old, const char *new) { return CALL(linkat, AT_FDCWD, old, AT_FDCWD, new); }
int symlink(const char *old, const char *new) { return CALL(symlinkat, old, AT_FDCWD, new); }
int rename(const char *old, const char *new) { return CALL(renameat, AT_FDCWD, old, AT_FDCWD, new); }
ssize_t readlink(const char *path, char *to, size_t size) { return CALL(readlinkat, AT_FDCWD, path, to, size); }
mode_t umask(mode_t mask) { return RAW_CALL(umask, mask); }

int remove(const char *path) {
    long result = RAW_CALL(unlinkat, AT_FDCWD, path);
    return result == -EISDIR ? CALL(unlinkat, AT_FDCWD, path, AT_REMOVEDIR) : __checked(result);
}

char *getcwd(char *to, size_t size) {
    char path[PATH_MAX];
    if (CALL(getcwd, to ? to : path, to ? size : sizeof path) < 0) return NULL;
    return to ? to : strdup(path);
}

/* The kernel knows the full name of every open file. */
char *realpath(const char *path, char *to) {
    char entry[32], full[PATH_MAX];
    int file = __open(path, O_PATH | O_CLOEXEC, 0);
    if (file < 0) return NULL;
    snprintf(entry, sizeof entry, "/proc/self/fd/%d", file);
    long length = CALL(readlinkat, AT_FDCWD, entry, full, sizeof full - 1);
    RAW_CALL(close, file);
    if (length < 0) return NULL;
    full[length] = 0;
    return to ? strcpy(to, full) : strdup(full);
}
