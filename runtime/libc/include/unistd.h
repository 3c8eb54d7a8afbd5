/* The system calls of POSIX. */
#ifndef _UNISTD_H
#define _UNISTD_H

#include <sys/types.h>

#define STDIN_FILENO 0
#define STDOUT_FILENO 1
#define STDERR_FILENO 2
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2
#define F_OK 0
#define X_OK 1
#define W_OK 2
#define R_OK 4
#define _SC_CLK_TCK 2
#define _SC_PAGESIZE 30
#define _SC_PAGE_SIZE _SC_PAGESIZE

ssize_t read(int, void *, size_t), write(int, const void *, size_t);
ssize_t pread(int, void *, size_t, off_t), pwrite(int, const void *, size_t, off_t);
off_t lseek(int, off_t, int);
int close(int), dup(int), dup2(int, int), pipe(int[2]), isatty(int);
int fsync(int), fdatasync(int), ftruncate(int, off_t), fchown(int, uid_t, gid_t);

int access(const char *, int), chdir(const char *), unlink(const char *), rmdir(const char *);
int link(const char *, const char *), symlink(const char *, const char *);
ssize_t readlink(const char *, char *, size_t);
char *getcwd(char *, size_t);

pid_t fork(void), getpid(void), getppid(void);
uid_t getuid(void), geteuid(void);
gid_t getgid(void), getegid(void);
int execve(const char *, char *const[], char *const[]), execv(const char *, char *const[]);
int execvp(const char *, char *const[]);
void _exit(int) __NO_RETURN;
unsigned sleep(unsigned), alarm(unsigned);
int usleep(useconds_t), getpagesize(void);
long sysconf(int);

#ifdef _GNU_SOURCE
extern char **environ;
#endif

#endif
