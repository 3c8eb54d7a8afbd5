/* Classes of characters (C17 7.4). */
#ifndef _CTYPE_H
#define _CTYPE_H

#include <bits/base.h>

int isalnum(int), isalpha(int), isblank(int), iscntrl(int), isdigit(int), isgraph(int);
int islower(int), isprint(int), ispunct(int), isspace(int), isupper(int), isxdigit(int);
int tolower(int), toupper(int);

#ifdef __POSIX_NAMES
int isascii(int), toascii(int);
#endif

#endif
