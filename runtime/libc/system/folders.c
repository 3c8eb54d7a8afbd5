/* Reading folders. `struct dirent` is the kernel's own record. */

#include <dirent.h>
#include <stdlib.h>

#include "call.h"

struct __folder {
    int descriptor, next, end;
    _Alignas(8) char records[4096];
};

DIR *opendir(const char *path) {
    DIR *folder = calloc(1, sizeof *folder);
    if (folder && (folder->descriptor = __open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC, 0)) >= 0) return folder;
    free(folder);
    return NULL;
}

struct dirent *readdir(DIR *folder) {
    if (folder->next >= folder->end) {
        folder->next = 0;
        folder->end = CALL(getdents64, folder->descriptor, folder->records, sizeof folder->records);
        if (folder->end <= 0) return NULL;
    }
    struct dirent *entry = (struct dirent *)(folder->records + folder->next);
    folder->next += entry->d_reclen;
    return entry;
}

int closedir(DIR *folder) {
    int descriptor = folder->descriptor;
    free(folder);
    return CALL(close, descriptor);
}
