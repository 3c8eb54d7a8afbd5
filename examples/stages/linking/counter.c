#include "counter.h"

int count = 100;

void advance(int step) {
    count += step;
}
