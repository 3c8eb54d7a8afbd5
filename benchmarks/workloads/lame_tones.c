/* Encodes half a minute of made-up stereo music as MP3, and prints a checksum of it. */
#include <math.h>
#include <stdio.h>
#include "lame.h"

enum { RATE = 44100, SECONDS = 30, BLOCK = 1152 };

int main(void) {
    static short left[BLOCK], right[BLOCK];
    static unsigned char packed[2 * BLOCK + 7200];
    lame_t encoder = lame_init();
    lame_set_brate(encoder, 160);
    lame_set_quality(encoder, 3);
    if (lame_init_params(encoder) < 0) return 1;
    unsigned noise = 1, sum = 0;
    for (int start = 0; start < RATE * SECONDS; start += BLOCK) {
        for (int i = 0; i < BLOCK; i++) {
            int time = start + i, note = time / 9000 * 7 % 24 + 12;
            noise = noise * 1664525 + 1013904223;
            int hiss = (int)(noise >> 21) * (9000 - time % 9000) / 9000;
            left[i] = 9000 * sin(time * 0.003 * note) + hiss;
            right[i] = time * note % 400 * 20 - 4000 + hiss / 2;
        }
        int size = lame_encode_buffer(encoder, left, right, BLOCK, packed, sizeof packed);
        if (size < 0) return 1;
        for (int i = 0; i < size; i++) sum = sum * 31 + packed[i];
    }
    printf("%08x\n", sum);
}
