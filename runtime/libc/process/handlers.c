/* Functions to call when the program ends, the newest first. */

#include <stdlib.h>

struct handler {
    void (*function)(void);
    struct handler *older;
};

static struct handler *at_exit, *at_quick;

static int add(struct handler **list, void (*function)(void)) {
    struct handler *handler = malloc(sizeof *handler);
    if (!handler) return -1;
    *handler = (struct handler){function, *list};
    *list = handler;
    return 0;
}

/* A handler may add another. */
static void run(struct handler **list) {
    for (struct handler *handler; (handler = *list);) {
        *list = handler->older;
        handler->function();
    }
}

int atexit(void (*function)(void)) { return add(&at_exit, function); }
int at_quick_exit(void (*function)(void)) { return add(&at_quick, function); }
void __run_exit_handlers(void) { run(&at_exit); }

void quick_exit(int status) {
    run(&at_quick);
    _Exit(status);
}
