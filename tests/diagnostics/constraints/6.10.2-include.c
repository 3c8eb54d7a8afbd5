int x;
#include stdio.h // error: expects "FILENAME" or <FILENAME>
#include <stddef.h> extra // warning: extra tokens at end of #include
#include "no-such-header.h" // error: No such file or directory
