/* Environment variables. A replaced string is never freed, since the program may still point into it. */

#include <stdlib.h>
#include <string.h>

#include "../system/call.h"

static char **find(const char *name) {
    size_t length = strlen(name);
    for (char **entry = environ; entry && *entry; entry++)
        if (!strncmp(*entry, name, length) && (*entry)[length] == '=') return entry;
    return NULL;
}

static int is_name(const char *name) { return name && *name && !strchr(name, '='); }

char *getenv(const char *name) {
    char **entry = find(name);
    return entry ? *entry + strlen(name) + 1 : NULL;
}

static char **append(void) {
    static char **own;
    size_t count = 0;
    while (environ && environ[count]) count++;
    char **list = calloc(count + 2, sizeof *list);
    if (!list) return NULL;
    memcpy(list, environ, count * sizeof *list);
    free(own);
    environ = own = list;
    return list + count;
}

int setenv(const char *name, const char *value, int replaces) {
    if (!is_name(name)) return fail_with(EINVAL);
    char **entry = find(name);
    if (entry && !replaces) return 0;
    char *text = malloc(strlen(name) + strlen(value) + 2);
    if (!text || (!entry && !(entry = append()))) return free(text), -1;
    *entry = strcat(strcat(strcpy(text, name), "="), value);
    return 0;
}

int unsetenv(const char *name) {
    if (!is_name(name)) return fail_with(EINVAL);
    for (char **entry; (entry = find(name));)
        for (; *entry; entry++) entry[0] = entry[1];
    return 0;
}
