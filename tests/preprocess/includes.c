// flags: -Iinclude -Iinclude/next
#include "include/guarded.h"
#include <guarded.h>
#undef GUARDED_H
#include <guarded.h>
#include <once.h>
#include "include/next/../once.h"
#include <chain.h>
#define NAME(x) <x.h>
#include NAME(chain)
#define QUOTED "include/unguarded.h"
#include QUOTED
#include QUOTED /* again */
