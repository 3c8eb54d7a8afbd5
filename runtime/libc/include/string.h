/* Strings and memory (C17 7.24). */
#ifndef _STRING_H
#define _STRING_H

#include <bits/base.h>

void *memcpy(void *, const void *, size_t), *memmove(void *, const void *, size_t), *memset(void *, int, size_t);
int memcmp(const void *, const void *, size_t);
void *memchr(const void *, int, size_t);
size_t strlen(const char *);
char *strcpy(char *, const char *), *strncpy(char *, const char *, size_t);
char *strcat(char *, const char *), *strncat(char *, const char *, size_t);
int strcmp(const char *, const char *), strncmp(const char *, const char *, size_t);
int strcoll(const char *, const char *);
size_t strxfrm(char *, const char *, size_t);
char *strchr(const char *, int), *strrchr(const char *, int);
size_t strspn(const char *, const char *), strcspn(const char *, const char *);
char *strpbrk(const char *, const char *), *strstr(const char *, const char *), *strtok(char *, const char *);
char *strerror(int);

#if defined __POSIX_NAMES || (defined __STDC_VERSION__ && __STDC_VERSION__ >= 202311L)
char *strdup(const char *), *strndup(const char *, size_t);
void *memccpy(void *, const void *, int, size_t);
#endif

#ifdef __POSIX_NAMES
#include <strings.h>

size_t strnlen(const char *, size_t);
char *stpcpy(char *, const char *), *stpncpy(char *, const char *, size_t);
char *strtok_r(char *, const char *, char **), *strsep(char **, const char *);
#endif

#ifdef _GNU_SOURCE
void *mempcpy(void *, const void *, size_t);
#endif

#endif
