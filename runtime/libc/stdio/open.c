/* Opening and closing streams. */

#include <stdlib.h>
#include <string.h>

#include "stream.h"

static int flags_for(const char *mode) {
    int flags = *mode == 'r' ? 0 : *mode == 'w' ? O_CREAT | O_TRUNC : *mode == 'a' ? O_CREAT | O_APPEND : -1;
    if (flags < 0) return fail_with(EINVAL);
    flags |= strchr(mode, '+') ? O_RDWR : *mode == 'r' ? O_RDONLY : O_WRONLY;
    return flags | (strchr(mode, 'x') ? O_EXCL : 0) | (strchr(mode, 'e') ? O_CLOEXEC : 0);
}

static int open_file(const char *path, int flags) {
    int descriptor = flags < 0 ? -1 : __open(path, flags, 0666), error = errno;
    if (descriptor >= 0 && flags & O_APPEND && flags & O_WRONLY) __seek(descriptor, 0, SEEK_END), errno = error;
    return descriptor;
}

FILE *__new_stream(int descriptor, int flags) {
    FILE *stream = malloc(sizeof *stream + PUSHBACK + BUFSIZ);
    if (!stream) return NULL;
    *stream = (FILE){.buffer = (unsigned char *)(stream + 1) + PUSHBACK, .descriptor = descriptor, .flags = flags,
                     .buffering = UNDECIDED, .is_allocated = 1, .older = __streams};
    return __streams = stream;
}

FILE *fopen(const char *path, const char *mode) {
    int flags = flags_for(mode), descriptor = open_file(path, flags);
    FILE *stream = descriptor < 0 ? NULL : __new_stream(descriptor, flags);
    if (!stream && descriptor >= 0) RAW_CALL(close, descriptor);
    return stream;
}

FILE *fdopen(int descriptor, const char *mode) {
    int flags = flags_for(mode), own = CALL(fcntl, descriptor, F_GETFL);
    if (flags < 0 || own < 0 || (flags & O_APPEND && CALL(fcntl, descriptor, F_SETFL, own | O_APPEND))) return NULL;
    return __new_stream(descriptor, flags);
}

/* The stream keeps its descriptor's number, so that a child process inherits a redirection. */
FILE *freopen(const char *path, const char *mode, FILE *stream) {
    int flags = flags_for(mode);
    fflush(stream);
    int descriptor = path ? open_file(path, flags) : stream->descriptor;
    if (flags < 0 || descriptor < 0) {
        RAW_CALL(close, stream->descriptor);
        stream->descriptor = -1;
        return NULL;
    }
    if (!path) RAW_CALL(fcntl, descriptor, F_SETFL, flags & O_APPEND);
    if (stream->descriptor < 0) stream->descriptor = descriptor;
    if (descriptor != stream->descriptor) {
        RAW_CALL(dup3, descriptor, stream->descriptor, flags & O_CLOEXEC);
        RAW_CALL(close, descriptor);
    }
    stream->flags = flags, stream->next = stream->end;
    if (stream != stderr) stream->buffering = UNDECIDED;
    clearerr(stream);
    return stream;
}

int fclose(FILE *stream) {
    int result = fflush(stream) | CALL(close, stream->descriptor);
    stream->descriptor = -1;
    if (!stream->is_allocated) return result;
    FILE **link = &__streams;
    while (*link != stream) link = &(*link)->older;
    *link = stream->older;
    free(stream);
    return result;
}
