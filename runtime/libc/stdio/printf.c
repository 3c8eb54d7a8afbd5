/* The printf family. */

#include <stdlib.h>

#include "format.h"
#include "stream.h"
#include "variadic.h"

/* Gathering the text first gives one write on an unbuffered stream. */
static int to_stream(FILE *stream, const char *format, va_list arguments) {
    char room[512];
    struct sink sink = {.start = room, .room = sizeof room, .stream = stream};
    int total = __format(&sink, format, arguments);
    return __put(stream, room, sink.used) < sink.used ? -1 : total;
}

static int to_memory(char *to, size_t size, const char *format, va_list arguments) {
    struct sink sink = {.start = to, .room = size ? size - 1 : 0};
    int total = __format(&sink, format, arguments);
    if (size) to[sink.used] = 0;
    return total;
}

int vfprintf(FILE *stream, const char *format, va_list arguments) { return to_stream(stream, format, arguments); }
int vprintf(const char *format, va_list arguments) { return to_stream(stdout, format, arguments); }
int vsprintf(char *to, const char *format, va_list arguments) { return to_memory(to, -1, format, arguments); }

int vsnprintf(char *to, size_t size, const char *format, va_list arguments) {
    return to_memory(to, size, format, arguments);
}

int vdprintf(int descriptor, const char *format, va_list arguments) {
    return to_stream(&(FILE){.descriptor = descriptor, .flags = O_WRONLY, .buffering = _IONBF}, format, arguments);
}

int vasprintf(char **text, const char *format, va_list arguments) {
    va_list copy;
    va_copy(copy, arguments);
    int length = to_memory(NULL, 0, format, copy);
    va_end(copy);
    return length >= 0 && (*text = malloc(length + 1u)) ? to_memory(*text, length + 1u, format, arguments) : -1;
}

int printf(const char *format, ...) { FORWARD(to_stream, stdout, format); }
int fprintf(FILE *stream, const char *format, ...) { FORWARD(to_stream, stream, format); }
int sprintf(char *to, const char *format, ...) { FORWARD(to_memory, to, -1, format); }
int snprintf(char *to, size_t size, const char *format, ...) { FORWARD(to_memory, to, size, format); }
int dprintf(int descriptor, const char *format, ...) { FORWARD(vdprintf, descriptor, format); }
int asprintf(char **text, const char *format, ...) { FORWARD(vasprintf, text, format); }
