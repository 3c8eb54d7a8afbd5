/* Who runs the process. */

#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "call.h"

uid_t getuid(void) { return RAW_CALL(getuid, 0); }
uid_t geteuid(void) { return RAW_CALL(geteuid, 0); }
gid_t getgid(void) { return RAW_CALL(getgid, 0); }
gid_t getegid(void) { return RAW_CALL(getegid, 0); }

/* By name, or else by number. */
static struct passwd *find(const char *name, uid_t number) {
    static struct passwd user;
    static char *line;
    static size_t room;
    FILE *list = fopen("/etc/passwd", "re");
    if (!list) return NULL;
    int is_found = 0;
    while (!is_found && getline(&line, &room, list) > 0) {
        char *field[7], *rest = line;
        for (int i = 0; i < 7; i++) field[i] = strsep(&rest, ":\n");
        if (!field[6]) continue;
        uid_t own = strtoul(field[2], NULL, 10);
        user = (struct passwd){field[0], field[1], own, strtoul(field[3], NULL, 10), field[4], field[5], field[6]};
        is_found = name ? !strcmp(name, user.pw_name) : number == own;
    }
    fclose(list);
    return is_found ? &user : NULL;
}

struct passwd *getpwuid(uid_t number) { return find(NULL, number); }
struct passwd *getpwnam(const char *name) { return find(name, 0); }
