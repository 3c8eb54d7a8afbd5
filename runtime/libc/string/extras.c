/* The string functions of POSIX and BSD. */

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

size_t strnlen(const char *text, size_t most) {
    const char *end = memchr(text, 0, most);
    return end ? (size_t)(end - text) : most;
}

char *strndup(const char *text, size_t most) {
    size_t length = strnlen(text, most);
    char *copy = malloc(length + 1);
    return copy ? copy[length] = 0, memcpy(copy, text, length) : NULL;
}

char *strdup(const char *text) { return strndup(text, -1); }
char *stpcpy(char *to, const char *from) { return strcpy(to, from) + strlen(from); }
char *stpncpy(char *to, const char *from, size_t size) { return strncpy(to, from, size) + strnlen(from, size); }
void *mempcpy(void *to, const void *from, size_t size) { return (char *)memcpy(to, from, size) + size; }

void *memccpy(void *to, const void *from, int last, size_t size) {
    const char *end = memchr(from, last, size);
    return end ? mempcpy(to, from, end + 1 - (const char *)from) : (memcpy(to, from, size), NULL);
}

char *strsep(char **rest, const char *separators) {
    char *text = *rest;
    if (text && (*rest = strpbrk(text, separators))) *(*rest)++ = 0;
    return text;
}

int strncasecmp(const char *left, const char *right, size_t most) {
    for (; most--; left++, right++) {
        int order = tolower((unsigned char)*left) - tolower((unsigned char)*right);
        if (order || !*left) return order;
    }
    return 0;
}

int strcasecmp(const char *left, const char *right) { return strncasecmp(left, right, -1); }
int bcmp(const void *left, const void *right, size_t size) { return memcmp(left, right, size); }
void bcopy(const void *from, void *to, size_t size) { memmove(to, from, size); }
void bzero(void *to, size_t size) { memset(to, 0, size); }
