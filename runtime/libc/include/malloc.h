/* An old name for a part of <stdlib.h>. */

#include <stdlib.h>
