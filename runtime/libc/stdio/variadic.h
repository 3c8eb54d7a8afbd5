/* The body of a function that hands the arguments after `format` to its `v` form. */

#include <stdarg.h>

#define FORWARD(function, ...) \
    va_list arguments; \
    va_start(arguments, format); \
    int result = function(__VA_ARGS__, arguments); \
    va_end(arguments); \
    return result
