/* Reading bytes and lines. */

#include <stdlib.h>
#include <string.h>

#include "stream.h"

static size_t read_some(FILE *stream, unsigned char *to, size_t size) {
    if ((stream->flags & O_ACCMODE) == O_WRONLY) return stream->has_failed = 1, errno = EBADF, 0;
    if (stream->is_at_end || __drain(stream)) return 0;
    /* A prompt must show before the program waits for its answer. */
    if (stdout->buffering == _IOLBF) __drain(stdout);
    long count = CALL(read, stream->descriptor, to, size);
    if (count > 0) return count;
    *(count ? &stream->has_failed : &stream->is_at_end) = 1;
    return 0;
}

int __refill(FILE *stream) {
    size_t count = read_some(stream, stream->buffer, stream->buffering == _IONBF ? 1 : BUFSIZ);
    stream->next = stream->buffer, stream->end = stream->buffer + count;
    return count != 0;
}

int fgetc(FILE *stream) { return next_byte(stream); }
int getc(FILE *stream) { return next_byte(stream); }
int getc_unlocked(FILE *stream) { return next_byte(stream); }
int getchar(void) { return next_byte(stdin); }
int getchar_unlocked(void) { return next_byte(stdin); }

int ungetc(int byte, FILE *stream) {
    if (byte == EOF || __drain(stream)) return EOF;
    if (stream->next == stream->end) stream->next = stream->end = stream->buffer;
    if (stream->next == stream->buffer - PUSHBACK) return EOF;
    stream->is_at_end = 0;
    return *--stream->next = byte;
}

size_t fread(void *items, size_t size, size_t count, FILE *stream) {
    size_t wanted = size * count, done = 0;
    for (size_t step; done < wanted; done += step) {
        unsigned char *to = (unsigned char *)items + done;
        size_t rest = wanted - done;
        if (stream->next == stream->end && (rest >= BUFSIZ || stream->buffering == _IONBF)) {
            if (!(step = read_some(stream, to, rest))) break;
            continue;
        }
        if (stream->next == stream->end && !__refill(stream)) break;
        step = stream->end - stream->next;
        if (step > rest) step = rest;
        memcpy(to, stream->next, step);
        stream->next += step;
    }
    return size ? done / size : 0;
}

char *fgets(char *line, int size, FILE *stream) {
    int length = 0, byte = 0;
    while (length < size - 1 && byte != '\n' && (byte = next_byte(stream)) != EOF) line[length++] = byte;
    if (size < 1 || (byte == EOF && !length)) return NULL;
    line[length] = 0;
    return line;
}

char *gets(char *line) {
    int length = 0, byte;
    while ((byte = next_byte(stdin)) != EOF && byte != '\n') line[length++] = byte;
    if (byte == EOF && !length) return NULL;
    line[length] = 0;
    return line;
}

ssize_t getdelim(char **line, size_t *room, int delimiter, FILE *stream) {
    size_t length = 0;
    if (!*line) *room = 0;
    for (int byte = EOF; byte != (unsigned char)delimiter && (byte = next_byte(stream)) != EOF;) {
        if (length + 2 > *room) {
            char *larger = realloc(*line, 2 * length + 120);
            if (!larger) return stream->has_failed = 1, -1;
            *line = larger, *room = 2 * length + 120;
        }
        (*line)[length++] = byte;
        (*line)[length] = 0;
    }
    return length ? (ssize_t)length : -1;
}

ssize_t getline(char **line, size_t *room, FILE *stream) { return getdelim(line, room, '\n', stream); }
