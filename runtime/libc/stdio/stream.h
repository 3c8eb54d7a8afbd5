/* A stream's buffer holds input or output, never both. */

#include <stdio.h>

#include "../system/call.h"

/* Room before a buffer for `ungetc`. */
enum { PUSHBACK = 8 };
/* Besides _IOFBF, _IOLBF and _IONBF: by lines if it proves to be a terminal. */
enum { UNDECIDED = 3 };

struct __stream {
    /* The input not yet read, if any. */
    unsigned char *next, *end;
    unsigned char *buffer;
    /* Bytes in the buffer that wait to be written. */
    size_t pending;
    int descriptor;
    /* As given to `open`. */
    int flags;
    char buffering, is_at_end, has_failed, is_allocated;
    /* For `pclose`. */
    pid_t child;
    FILE *older;
};

/* All open streams, the newest first. */
extern FILE *__streams;

FILE *__new_stream(int descriptor, int flags);
/* Writes the pending output. These give 0 or EOF. */
int __drain(FILE *stream);
int __flush_streams(void);
/* Gives unread input back to the file, if it can seek. */
void __forget_input(FILE *stream);
/* Returns how many bytes were taken. */
size_t __put(FILE *stream, const void *bytes, size_t size);
/* Makes input available in an empty buffer, and says whether there is any. */
int __refill(FILE *stream);

static inline int next_byte(FILE *stream) {
    return stream->next != stream->end || __refill(stream) ? *stream->next++ : EOF;
}
