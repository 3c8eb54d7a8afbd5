/* The three standard streams, and the writing of buffers. */

#include <string.h>

#include "stream.h"

static unsigned char buffers[3][PUSHBACK + BUFSIZ];

#define STANDARD(number, access, mode, next) \
    {.buffer = buffers[number] + PUSHBACK, .descriptor = number, .flags = access, .buffering = mode, .older = next}

static FILE standard[3] = {
    STANDARD(0, O_RDONLY, _IOFBF, standard + 1),
    STANDARD(1, O_WRONLY, UNDECIDED, standard + 2),
    STANDARD(2, O_WRONLY, _IONBF, NULL),
};

FILE *stdin = standard, *stdout = standard + 1, *stderr = standard + 2, *__streams = standard;

static size_t write_all(FILE *stream, const unsigned char *bytes, size_t size) {
    size_t done = 0;
    while (done < size) {
        long count = CALL(write, stream->descriptor, bytes + done, size - done);
        if (count < 0) return stream->has_failed = 1, done;
        done += count;
    }
    return done;
}

int __drain(FILE *stream) {
    size_t size = stream->pending;
    stream->pending = 0;
    return write_all(stream, stream->buffer, size) == size ? 0 : EOF;
}

void __forget_input(FILE *stream) {
    int error = errno;
    if (stream->next != stream->end && __seek(stream->descriptor, stream->next - stream->end, SEEK_CUR) >= 0)
        stream->next = stream->end;
    errno = error;
}

int __flush_streams(void) {
    int result = 0;
    for (FILE *stream = __streams; stream; stream = stream->older) {
        result |= __drain(stream);
        __forget_input(stream);
    }
    return result;
}

size_t __put(FILE *stream, const void *bytes, size_t size) {
    if ((stream->flags & O_ACCMODE) == O_RDONLY) return stream->has_failed = 1, errno = EBADF, 0;
    if (stream->buffering == UNDECIDED) stream->buffering = __is_terminal(stream->descriptor) ? _IOLBF : _IOFBF;
    if (stream->next != stream->end) __forget_input(stream);
    int is_direct = stream->buffering == _IONBF || size >= BUFSIZ || stream->next != stream->end;
    if ((is_direct || size > BUFSIZ - stream->pending) && __drain(stream)) return 0;
    if (is_direct) return write_all(stream, bytes, size);
    memcpy(stream->buffer + stream->pending, bytes, size);
    stream->pending += size;
    return stream->buffering == _IOLBF && memchr(bytes, '\n', size) && __drain(stream) ? 0 : size;
}
