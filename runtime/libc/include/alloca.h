/* Memory that lasts until the function returns. */
#ifndef _ALLOCA_H
#define _ALLOCA_H

#include <bits/base.h>

#define alloca(size) __builtin_alloca(size)

#endif
