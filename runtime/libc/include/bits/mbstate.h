/* The state of a multibyte conversion. The "C" locale needs none. */
#ifndef _BITS_MBSTATE_H
#define _BITS_MBSTATE_H

typedef struct { int __unused[2]; } mbstate_t;

#endif
