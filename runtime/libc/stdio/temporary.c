/* Temporary files. */

#include <stdlib.h>
#include <string.h>

#include "stream.h"

#define PATTERN "/tmp/fileXXXXXX"
enum { LETTERS = 6 };

static int choose_letters(char *path) {
    unsigned char *letters = (unsigned char *)path + strlen(path) - LETTERS;
    if (CALL(getrandom, letters, LETTERS) < 0) return -1;
    for (int i = 0; i < LETTERS; i++) letters[i] = (letters[i] & 32 ? 'a' : 'A') + letters[i] % 26;
    return 0;
}

static int create(char *path) {
    while (!choose_letters(path)) {
        int descriptor = __open(path, O_RDWR | O_CREAT | O_EXCL, 0600);
        if (descriptor >= 0 || errno != EEXIST) return descriptor;
    }
    return -1;
}

int mkstemp(char *path) {
    size_t length = strlen(path);
    return length < LETTERS || strcmp(path + length - LETTERS, "XXXXXX") ? fail_with(EINVAL) : create(path);
}

FILE *tmpfile(void) {
    char path[] = PATTERN;
    int descriptor = create(path);
    if (descriptor < 0) return NULL;
    remove(path);
    FILE *stream = __new_stream(descriptor, O_RDWR);
    if (!stream) RAW_CALL(close, descriptor);
    return stream;
}

char *tmpnam(char *path) {
    static char own[L_tmpnam];
    path = strcpy(path ? path : own, PATTERN);
    while (!choose_letters(path))
        if (RAW_CALL(faccessat, AT_FDCWD, path)) return path;
    return NULL;
}
