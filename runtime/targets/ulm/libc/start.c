/* From `_start` to `main`. The stack starts at 0 and wraps, and a program gets no arguments. */
#include <stdlib.h>

#include "../../../libc/system/call.h"

typedef void initialiser(int, char **, char **);
extern initialiser *__init_array_start[], *__init_array_end[];
int main(int, char **, char **);

__asm__(".globl _start\n"
        "_start: ldzwq 0, %1\n"
        "ldswq -16, %2\n"
        "ldzwq @w1(start_program), %4\n"
        "shldwq @w0(start_program), %4\n"
        "jmp %4, %3");

__attribute__((used)) static void start_program(void) {
    char name[] = "program", *arguments[] = {name, NULL};
    environ = arguments + 1;
    for (initialiser **next = __init_array_start; next < __init_array_end; next++) (*next)(1, arguments, environ);
    exit(main(1, arguments, environ));
}
