/* The one locale. */

#include <limits.h>
#include <locale.h>
#include <string.h>

char *setlocale(int category, const char *name) {
    int is_known = !name || !*name || !strcmp(name, "C") || !strcmp(name, "POSIX");
    return is_known && category >= 0 && category <= LC_ALL ? "C" : NULL;
}

struct lconv *localeconv(void) {
    enum { NONE = CHAR_MAX };
    static const struct lconv conventions = {
        ".", "", "", "", "", "", "", "", "", "",
        NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE,
    };
    return (struct lconv *)&conventions;
}
