/* Strings of bytes. */

#include <string.h>

#define CHAR char
#define ORDERED unsigned char
#define SOUGHT int
#define NAME(name) str##name
#define NEXT_TOKEN strtok_r
#include "text.h"

char *__token_rest;

char *strtok(char *text, const char *separators) { return strtok_r(text, separators, &__token_rest); }
