#include <string.h>

int extension_letter(const char *name) {
    char *dot = strchr(name, '.');
    return dot[1];
}

int main(void) {
    return extension_letter("Makefile");
}
