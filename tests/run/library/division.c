/* Division that some targets leave to a routine. */
#include <stdint.h>
#include <stdio.h>

static uint64_t state = 1;
static uint64_t next(void) { return state = state * 6364136223846793005u + 1442695040888963407u; }

/* Of any length, and often with long runs of equal bits. */
static uint64_t sample(void) {
    uint64_t bits = next(), kind = next() >> 62, shift = next() >> 58;
    return kind == 0 ? -(bits >> shift) : kind == 1 ? ~(uint64_t)0 << (bits >> 58) >> shift : bits >> shift;
}

int main(void) {
    uint64_t hashes[4] = {0};
    for (int i = 0; i < 50000; i++) {
        uint64_t a = sample(), b = sample();
        if ((uint32_t)b + 1 <= 1) continue;
        hashes[0] = (hashes[0] * 31 + a / b) * 31 + a % b + a / -8ull + a % -2ull;
        hashes[1] = (hashes[1] * 31 + (int64_t)a / (int64_t)b) * 31 + (int64_t)a % (int64_t)b;
        hashes[2] = (hashes[2] * 31 + (uint32_t)a / (uint32_t)b) * 31 + (uint32_t)a % (uint32_t)b;
        hashes[3] = (hashes[3] * 31 + (int32_t)a / (int32_t)b) * 31 + (int32_t)a % (int32_t)b;
    }
    for (int i = 0; i < 4; i++) printf("%016llx\n", (unsigned long long)hashes[i]);
}
