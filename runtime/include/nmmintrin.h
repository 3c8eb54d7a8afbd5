/* SSE4.2, which is declared together with SSE4.1. */
#include <smmintrin.h>
