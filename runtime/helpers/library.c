/* The handle by which a shared library's atexit functions are run when it is unloaded.
   In an executable the linker defines the handle itself. */

void *__dso_handle = &__dso_handle;

__attribute__((weak, visibility("default"))) void __cxa_finalize(void *handle);

__attribute__((destructor)) static void unload(void) {
    if (__cxa_finalize) __cxa_finalize(__dso_handle);
}
