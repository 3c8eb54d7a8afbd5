/* Parses a generated YAML catalogue and writes it out again, several times over. */
#include <stdio.h>
#include <stdlib.h>
#include "yaml.h"

enum { CAPACITY = 16 << 20, ENTRIES = 20000, ROUNDS = 6 };

static size_t rewrite(const unsigned char *from, size_t size, unsigned char *to) {
    yaml_parser_t parser;
    yaml_emitter_t emitter;
    size_t written = 0;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, from, size);
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_output_string(&emitter, to, CAPACITY, &written);
    for (int is_last = 0; !is_last;) {
        yaml_event_t event;
        if (!yaml_parser_parse(&parser, &event)) exit(1);
        is_last = event.type == YAML_STREAM_END_EVENT;
        if (!yaml_emitter_emit(&emitter, &event)) exit(1);
    }
    yaml_parser_delete(&parser);
    yaml_emitter_delete(&emitter);
    return written;
}

int main(void) {
    unsigned char *texts[2] = {malloc(CAPACITY), malloc(CAPACITY)};
    size_t size = 0;
    for (int n = 0; n < ENTRIES; n++)
        size += sprintf((char *)texts[0] + size,
                        "- part: &p%d 'bolt, %d mm'  # in stock\n  sizes: [%d, %d.5, {thread: \"M%d\\tfine\"}]\n"
                        "  replaces: *p%d\n  note: |\n    Keep dry.\n    Shelf %d of the long aisle.\n",
                        n, n % 90, n * 7, n % 13, n % 24, n / 2, n % 311);
    for (int round = 0; round < ROUNDS; round++) {
        size = rewrite(texts[round % 2], size, texts[(round + 1) % 2]);
        printf("%zu\n", size);
    }
}
