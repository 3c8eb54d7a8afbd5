/* Text to dates. */

#include <ctype.h>
#include <string.h>

#include "calendar.h"

struct reader {
    const char *text;
    struct tm *date;
    /* These count only once all is read. Each is negative until it has been. */
    int century, year, clock_hour, half_of_day;
    int has_day;
};

static void skip_spaces(struct reader *reader) {
    while (isspace((unsigned char)*reader->text)) reader->text++;
}

/* Stores the number plus `offset`. */
static int number(struct reader *reader, int least, int most, int *place, int offset) {
    skip_spaces(reader);
    const char *start = reader->text;
    int value = 0;
    for (int digits = most; digits && isdigit((unsigned char)*reader->text); digits /= 10)
        value = 10 * value + *reader->text++ - '0';
    *place = value + offset;
    return reader->text != start && value >= least && value <= most;
}

/* One of the names, whole or by its first three letters. */
static int name(struct reader *reader, const char *const *names, int count, int *place) {
    for (int i = 0; i < 2 * count; i++) {
        size_t length = strnlen(names[i % count], i < count ? (size_t)-1 : 3);
        if (!strncasecmp(reader->text, names[i % count], length)) return reader->text += length, *place = i % count, 1;
    }
    return 0;
}

static int read_all(struct reader *reader, const char *format);

static int convert(struct reader *reader, char letter) {
    struct tm *date = reader->date;
    switch (letter) {
    case 'a': case 'A': return name(reader, __weekday_names, 7, &date->tm_wday);
    case 'b': case 'B': case 'h': return name(reader, __month_names, 12, &date->tm_mon);
    case 'C': return number(reader, 0, 99, &reader->century, 0);
    case 'd': case 'e': return reader->has_day = number(reader, 1, 31, &date->tm_mday, 0);
    case 'H': return number(reader, 0, 23, &date->tm_hour, 0);
    case 'I': return number(reader, 1, 12, &reader->clock_hour, 0);
    case 'j': return number(reader, 1, 366, &date->tm_yday, -1);
    case 'm': return number(reader, 1, 12, &date->tm_mon, -1);
    case 'M': return number(reader, 0, 59, &date->tm_min, 0);
    case 'n': case 't': return skip_spaces(reader), 1;
    case 'p': return name(reader, (const char *[]){"AM", "PM"}, 2, &reader->half_of_day);
    case 'S': return number(reader, 0, 60, &date->tm_sec, 0);
    case 'U': case 'W': return number(reader, 0, 53, &(int){0}, 0);
    case 'w': return number(reader, 0, 6, &date->tm_wday, 0);
    case 'y': return number(reader, 0, 99, &reader->year, 0);
    case 'Y': return number(reader, 0, 9999, &date->tm_year, -1900);
    case '%': return *reader->text++ == '%';
    default: return __date_format(letter) && read_all(reader, __date_format(letter));
    }
}

static int read_all(struct reader *reader, const char *format) {
    for (; *format; format++) {
        if (isspace((unsigned char)*format)) skip_spaces(reader);
        else if (*format == '%' ? !convert(reader, next_conversion(&format)) : *reader->text++ != *format) return 0;
    }
    return 1;
}

char *strptime(const char *text, const char *format, struct tm *date) {
    struct reader reader = {text, date, -1, -1, -1, -1, 0};
    if (!read_all(&reader, format)) return NULL;
    if (reader.clock_hour >= 0) date->tm_hour = reader.clock_hour % 12 + 12 * (reader.half_of_day > 0);
    if (reader.century >= 0) date->tm_year = 100 * (reader.century - 19) + (reader.year < 0 ? 0 : reader.year);
    else if (reader.year >= 0) date->tm_year = reader.year + 100 * (reader.year < 69);
    if (reader.has_day) {
        long long year = date->tm_year + 1900ll, day = __days_until(year, date->tm_mon) + date->tm_mday - 1;
        date->tm_wday = weekday_of(day), date->tm_yday = day - __days_until(year, 0);
    }
    return (char *)reader.text;
}
