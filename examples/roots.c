/* Arguments, a library and an exit status:

       vitric run examples/roots.c -lm -- 2 81 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **arguments) {
    for (int index = 1; index < count; index++) {
        char *end;
        double number = strtod(arguments[index], &end);
        if (end == arguments[index] || *end != '\0' || number < 0) {
            fprintf(stderr, "%s has no square root\n", arguments[index]);
            return EXIT_FAILURE;
        }
        printf("%g\n", sqrt(number));
    }
    return EXIT_SUCCESS;
}
