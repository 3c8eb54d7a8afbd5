/* Sends ten minutes of a made-up voice through the GSM codec and back. */
#include <stdio.h>
#include "gsm.h"

enum { SAMPLES = 160, FRAMES = 50 * 60 * 10 };

int main(void) {
    gsm encoder = gsm_create(), decoder = gsm_create();
    unsigned noise = 1, sum = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        gsm_signal sound[SAMPLES];
        gsm_frame packed;
        for (int i = 0; i < SAMPLES; i++) {
            noise = noise * 1664525 + 1013904223;
            sound[i] = ((frame * SAMPLES + i) * (frame / 10 % 9 + 4) & 511) * (frame % 40) - 5000 + (noise >> 22);
        }
        gsm_encode(encoder, sound, packed);
        if (gsm_decode(decoder, packed, sound)) return 1;
        for (int i = 0; i < SAMPLES; i++) sum = sum * 31 + sound[i];
    }
    printf("%08x\n", sum);
}
