/* Writing bytes and strings. */

#include <string.h>

#include "stream.h"

static int put_byte(unsigned char byte, FILE *stream) {
    /* With output pending, the stream is known to be set up for writing. */
    if (stream->buffering == _IOFBF && stream->pending && stream->pending < BUFSIZ)
        return stream->buffer[stream->pending++] = byte;
    return __put(stream, &byte, 1) ? byte : EOF;
}

static int put_text(const char *text, FILE *stream) {
    size_t length = strlen(text);
    return __put(stream, text, length) == length ? 1 : EOF;
}

int fputc(int byte, FILE *stream) { return put_byte(byte, stream); }
int putc(int byte, FILE *stream) { return put_byte(byte, stream); }
int putc_unlocked(int byte, FILE *stream) { return put_byte(byte, stream); }
int putchar(int byte) { return put_byte(byte, stdout); }
int putchar_unlocked(int byte) { return put_byte(byte, stdout); }
int fputs(const char *text, FILE *stream) { return put_text(text, stream); }
int puts(const char *text) { return put_text(text, stdout) == EOF ? EOF : put_byte('\n', stdout); }

size_t fwrite(const void *items, size_t size, size_t count, FILE *stream) {
    return size && count ? __put(stream, items, size * count) / size : 0;
}

void perror(const char *prefix) {
    int has_prefix = prefix && *prefix;
    fprintf(stderr, "%s%s%s\n", has_prefix ? prefix : "", has_prefix ? ": " : "", strerror(errno));
}
