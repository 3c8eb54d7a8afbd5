/* Requests to devices. */
#ifndef _SYS_IOCTL_H
#define _SYS_IOCTL_H

#include <bits/base.h>

#define TIOCGWINSZ __SUNOS_OR(0x40087468, 0x5413)

struct winsize { unsigned short ws_row, ws_col, ws_xpixel, ws_ypixel; };

int ioctl(int, unsigned long, ...);

#endif
