/* A stream's position, buffering and indicators. */

#include "stream.h"

int fflush(FILE *stream) {
    if (!stream) return __flush_streams();
    __forget_input(stream);
    return __drain(stream);
}

/* The stream's own buffer serves, whatever the program offers. */
int setvbuf(FILE *stream, char *buffer, int mode, size_t size) {
    (void)buffer, (void)size;
    if (mode != _IOFBF && mode != _IOLBF && mode != _IONBF) return fail_with(EINVAL);
    stream->buffering = mode;
    return __drain(stream);
}

void setbuf(FILE *stream, char *buffer) { setvbuf(stream, buffer, buffer ? _IOFBF : _IONBF, BUFSIZ); }

int fseeko(FILE *stream, off_t offset, int origin) {
    if (origin == SEEK_CUR) offset -= stream->end - stream->next;
    if (__drain(stream) || __seek(stream->descriptor, offset, origin) < 0) return -1;
    stream->next = stream->end, stream->is_at_end = 0;
    return 0;
}

off_t ftello(FILE *stream) {
    off_t position = __seek(stream->descriptor, 0, stream->pending && stream->flags & O_APPEND ? SEEK_END : SEEK_CUR);
    return position < 0 ? -1 : position + (off_t)stream->pending - (stream->end - stream->next);
}

int fseek(FILE *stream, long offset, int origin) { return fseeko(stream, offset, origin); }

long ftell(FILE *stream) {
    off_t position = ftello(stream);
    return position == (long)position ? (long)position : fail_with(EOVERFLOW);
}

int fgetpos(FILE *stream, fpos_t *position) { return (position->__offset = ftello(stream)) < 0 ? -1 : 0; }
int fsetpos(FILE *stream, const fpos_t *position) { return fseeko(stream, position->__offset, SEEK_SET); }
void rewind(FILE *stream) { fseeko(stream, 0, SEEK_SET), clearerr(stream); }

void clearerr(FILE *stream) { stream->is_at_end = stream->has_failed = 0; }
int feof(FILE *stream) { return stream->is_at_end; }
int ferror(FILE *stream) { return stream->has_failed; }
int fileno(FILE *stream) { return stream->descriptor; }

/* There is one thread. */
void flockfile(FILE *stream) { (void)stream; }
void funlockfile(FILE *stream) { (void)stream; }
