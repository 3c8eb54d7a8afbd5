/* The scanf family. Input is looked at before it is taken, so nothing needs pushing back. */

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "conversion.h"
#include "stream.h"
#include "variadic.h"

struct scanner {
    /* One of the two. */
    FILE *stream;
    const char *text;
    size_t taken;
    /* How much more the current field may take. */
    size_t width;
    /* The characters of a number, for strtod and its kin. */
    char *token;
    size_t length, room;
    int has_no_memory;
};

static int peek(struct scanner *scanner) {
    FILE *stream = scanner->stream;
    if (!scanner->width) return EOF;
    if (stream) return stream->next != stream->end || __refill(stream) ? *stream->next : EOF;
    return scanner->text[scanner->taken] ? (unsigned char)scanner->text[scanner->taken] : EOF;
}

static int take(struct scanner *scanner) {
    int byte = peek(scanner);
    if (scanner->stream) scanner->stream->next++;
    scanner->taken++, scanner->width--;
    return byte;
}

static void skip_spaces(struct scanner *scanner) {
    while (isspace(peek(scanner))) take(scanner);
}

/* Adds the next character to the token if, in lower case, it is one of `choices`. */
static int accept(struct scanner *scanner, const char *choices) {
    int byte = peek(scanner);
    if (byte <= 0 || !strchr(choices, tolower(byte))) return 0;
    if (scanner->length + 2 > scanner->room) {
        char *larger = realloc(scanner->token, 2 * scanner->room + 64);
        if (!larger) return scanner->has_no_memory = 1, 0;
        scanner->token = larger, scanner->room = 2 * scanner->room + 64;
    }
    scanner->token[scanner->length++] = take(scanner);
    scanner->token[scanner->length] = 0;
    return 1;
}

static int accept_word(struct scanner *scanner, const char *word) {
    while (*word && accept(scanner, (char[]){*word, 0})) word++;
    return !*word;
}

static int accept_digits(struct scanner *scanner, int base) {
    int found = 0;
    while (accept(scanner, &"fedcba9876543210"[16 - base])) found = 1;
    return found;
}

static int scan_integer(struct scanner *scanner, char letter, enum length length, void *place) {
    int base = letter == 'i' ? 0 : letter == 'o' ? 8 : letter == 'b' ? 2 : letter == 'd' || letter == 'u' ? 10 : 16;
    if (letter == 'p' && peek(scanner) == '(') {
        if (place) *(void **)place = NULL;
        return accept_word(scanner, "(nil)");
    }
    accept(scanner, "+-");
    int has_zero = accept(scanner, "0");
    if (has_zero && (base == 0 || base == 16) && accept(scanner, "x")) base = 16;
    if (!base) base = has_zero ? 8 : 10;
    if (!accept_digits(scanner, base) && !has_zero) return 0;
    int is_signed = letter == 'd' || letter == 'i';
    long long value = is_signed ? strtoll(scanner->token, NULL, base) : (long long)strtoull(scanner->token, NULL, base);
    if (place) store_integer(place, letter == 'p' ? LONG : length, value);
    return 1;
}

static int accept_real(struct scanner *scanner) {
    accept(scanner, "+-");
    if (accept(scanner, "i"))
        return accept_word(scanner, "nf") && (!accept(scanner, "i") || accept_word(scanner, "nity"));
    if (accept(scanner, "n")) {
        if (!accept_word(scanner, "an")) return 0;
        if (!accept(scanner, "(")) return 1;
        while (accept(scanner, "_0123456789abcdefghijklmnopqrstuvwxyz")) {}
        return accept(scanner, ")");
    }
    int has_digits = accept(scanner, "0"), base = 10;
    if (has_digits && accept(scanner, "x")) base = 16, has_digits = 0;
    has_digits |= accept_digits(scanner, base);
    if (accept(scanner, ".")) has_digits |= accept_digits(scanner, base);
    if (!has_digits || !accept(scanner, base == 16 ? "p" : "e")) return has_digits;
    accept(scanner, "+-");
    return accept_digits(scanner, 10);
}

static int scan_real(struct scanner *scanner, enum length length, void *place) {
    if (!accept_real(scanner)) return 0;
    if (!place) return 1;
    if (length == LONG_LONG) *(long double *)place = strtold(scanner->token, NULL);
    else if (length == LONG) *(double *)place = strtod(scanner->token, NULL);
    else *(float *)place = strtof(scanner->token, NULL);
    return 1;
}

/* Reads what follows `%[`. */
static void read_set(const char **format, char allowed[256]) {
    int is_inverted = **format == '^';
    const unsigned char *first = (const unsigned char *)*format + is_inverted, *next = first;
    memset(allowed, is_inverted, 256);
    for (; *next && (*next != ']' || next == first); next++) {
        int is_range = *next == '-' && next != first && next[1] != ']' && next[-1] <= next[1];
        for (int byte = next[-is_range]; byte <= next[is_range]; byte++) allowed[byte] = !is_inverted;
    }
    *format = (const char *)next + (*next != 0);
}

static void store_character(void *place, enum length length, size_t index, int byte) {
    if (place && length == LONG) ((wchar_t *)place)[index] = byte;
    else if (place) ((char *)place)[index] = byte;
}

static int scan_text(struct scanner *scanner, char letter, const char **format, enum length length, void *place) {
    char allowed[256];
    size_t count = 0;
    if (letter == '[') read_set(format, allowed);
    for (int byte; (byte = peek(scanner)) != EOF && (letter == '[' ? allowed[byte] : letter == 'c' || !isspace(byte));)
        store_character(place, length, count++, take(scanner));
    if (count && letter != 'c') store_character(place, length, count, 0);
    return count != 0;
}

static int scan(struct scanner *scanner, const char *format, va_list arguments) {
    int assigned = 0;
    for (char letter; (letter = *format++);) {
        scanner->width = -1, scanner->length = 0;
        if (isspace((unsigned char)letter)) {
            skip_spaces(scanner);
            continue;
        }
        if (letter != '%' || *format == '%') {
            if (letter == '%') format++, skip_spaces(scanner);
            if (peek(scanner) != (unsigned char)letter) return peek(scanner) == EOF && !assigned ? EOF : assigned;
            take(scanner);
            continue;
        }
        void *place = *format == '*' ? format++, NULL : va_arg(arguments, void *);
        int width = read_count(&format);
        enum length length = read_length(&format);
        if (!(letter = *format++)) break;
        if (letter == 'n') {
            if (place) store_integer(place, length, scanner->taken);
            continue;
        }
        if (letter != 'c' && letter != '[') skip_spaces(scanner);
        if (peek(scanner) == EOF) return assigned ? assigned : EOF;
        scanner->width = width ? width : letter == 'c' ? 1 : -1;
        int matches = strchr("cs[", letter)        ? scan_text(scanner, letter, &format, length, place)
                      : strchr("diouxXpb", letter) ? scan_integer(scanner, letter, length, place)
                                                   : strchr("aAeEfFgG", letter) && scan_real(scanner, length, place);
        if (!matches || scanner->has_no_memory) break;
        assigned += place != NULL;
    }
    return assigned;
}

static int scan_from(FILE *stream, const char *text, const char *format, va_list arguments) {
    struct scanner scanner = {.stream = stream, .text = text};
    int assigned = scan(&scanner, format, arguments);
    free(scanner.token);
    return assigned;
}

int vfscanf(FILE *stream, const char *format, va_list arguments) { return scan_from(stream, NULL, format, arguments); }
int vscanf(const char *format, va_list arguments) { return scan_from(stdin, NULL, format, arguments); }
int vsscanf(const char *text, const char *format, va_list arguments) {
    return scan_from(NULL, text, format, arguments);
}
int fscanf(FILE *stream, const char *format, ...) { FORWARD(scan_from, stream, NULL, format); }
int scanf(const char *format, ...) { FORWARD(scan_from, stdin, NULL, format); }
int sscanf(const char *text, const char *format, ...) { FORWARD(scan_from, NULL, text, format); }
