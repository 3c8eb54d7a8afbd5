/* What a shared library needs if it calls `atexit`: the handlers must run when it is unloaded, not after. */

void __cxa_finalize(void *handle) __attribute__((weak, visibility("default")));

__attribute__((visibility("hidden"))) void *__dso_handle = &__dso_handle;

__attribute__((destructor)) static void run_handlers(void) {
    if (__cxa_finalize) __cxa_finalize(__dso_handle);
}
