/* Another name for every x86 intrinsic. */
#include <immintrin.h>
