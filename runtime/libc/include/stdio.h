/* Input and output (C17 7.21). */
#ifndef _STDIO_H
#define _STDIO_H

#include <bits/base.h>

typedef struct __stream FILE;
typedef struct { __off_t __offset; } fpos_t;

#define EOF (-1)
#define BUFSIZ 8192
#define FILENAME_MAX 4096
#define FOPEN_MAX 16
#define L_tmpnam 20
#define TMP_MAX 10000
#define _IOFBF 0
#define _IOLBF 1
#define _IONBF 2
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2

extern FILE *stdin, *stdout, *stderr;
#define stdin stdin
#define stdout stdout
#define stderr stderr

int remove(const char *), rename(const char *, const char *);
FILE *tmpfile(void);
char *tmpnam(char *);
FILE *fopen(const char *, const char *), *freopen(const char *, const char *, FILE *);
int fclose(FILE *), fflush(FILE *);
void setbuf(FILE *, char *);
int setvbuf(FILE *, char *, int, size_t);

int printf(const char *, ...) __PRINTS(1, 2), vprintf(const char *, __builtin_va_list);
int fprintf(FILE *, const char *, ...) __PRINTS(2, 3), vfprintf(FILE *, const char *, __builtin_va_list);
int sprintf(char *, const char *, ...) __PRINTS(2, 3), vsprintf(char *, const char *, __builtin_va_list);
int snprintf(char *, size_t, const char *, ...) __PRINTS(3, 4);
int vsnprintf(char *, size_t, const char *, __builtin_va_list);
int scanf(const char *, ...) __SCANS(1, 2), vscanf(const char *, __builtin_va_list);
int fscanf(FILE *, const char *, ...) __SCANS(2, 3), vfscanf(FILE *, const char *, __builtin_va_list);
int sscanf(const char *, const char *, ...) __SCANS(2, 3), vsscanf(const char *, const char *, __builtin_va_list);

int fgetc(FILE *), getc(FILE *), getchar(void), ungetc(int, FILE *);
int fputc(int, FILE *), putc(int, FILE *), putchar(int);
char *fgets(char *, int, FILE *);
int fputs(const char *, FILE *), puts(const char *);
size_t fread(void *, size_t, size_t, FILE *), fwrite(const void *, size_t, size_t, FILE *);
#if !defined __STDC_VERSION__ || __STDC_VERSION__ < 201112L
char *gets(char *) __attribute__((__deprecated__));
#endif

int fseek(FILE *, long, int), fgetpos(FILE *, fpos_t *), fsetpos(FILE *, const fpos_t *);
long ftell(FILE *);
void rewind(FILE *), clearerr(FILE *), perror(const char *);
int feof(FILE *), ferror(FILE *);

#ifdef __POSIX_NAMES
#include <sys/types.h>

FILE *fdopen(int, const char *), *popen(const char *, const char *);
int fileno(FILE *), pclose(FILE *), fseeko(FILE *, off_t, int);
off_t ftello(FILE *);
ssize_t getline(char **, size_t *, FILE *), getdelim(char **, size_t *, int, FILE *);
void flockfile(FILE *), funlockfile(FILE *);
int getc_unlocked(FILE *), putc_unlocked(int, FILE *), getchar_unlocked(void), putchar_unlocked(int);
int dprintf(int, const char *, ...) __PRINTS(2, 3), vdprintf(int, const char *, __builtin_va_list);
#endif

#ifdef _GNU_SOURCE
int asprintf(char **, const char *, ...) __PRINTS(2, 3), vasprintf(char **, const char *, __builtin_va_list);
#endif

#endif
