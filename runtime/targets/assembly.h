/* For the library's assembly files. */

#ifdef __sparc__
#define FUNCTION(name) .global name; .type name, #function; .align 4; name:
#else
#define FUNCTION(name) .global name; .type name, %function; .p2align 2; name:
#endif

    .section .note.GNU-stack, ""
    .text
#ifdef __arm__
    .syntax unified
    .arm
#endif
