/* The local time zone: the file or the POSIX rule that TZ names, or else /etc/localtime.

   A file (RFC 8536) lists past changes and ends with a rule, such as CET-1CEST,M3.5.0,M10.5.0/3, for later ones. */

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "calendar.h"

enum { HEADER_SIZE = 44, TYPE_SIZE = 6, LONGEST_NAME = 15 };

static char setting[256], rule[256];
static int is_loaded;
static unsigned char file[1 << 16];
static const unsigned char *changes, *types;
static size_t change_count, type_count;

static long long big_endian(const unsigned char *bytes, int size) {
    long long value = (signed char)*bytes;
    while (--size) value = value * 256 + *++bytes;
    return value;
}

/* The size of a header and its data, if they end before `end`; otherwise 0. */
static size_t part_size(const unsigned char *header, const unsigned char *end, int time_size) {
    const int entry_sizes[] = {1, 1, time_size + 4, time_size + 1, TYPE_SIZE, 1};
    long long size = HEADER_SIZE;
    if (end - header < size || memcmp(header, "TZif", 4)) return 0;
    for (int i = 0; i < 6; i++) size += (long long)(unsigned)big_endian(header + 20 + 4 * i, 4) * entry_sizes[i];
    return size < end - header ? size : 0;
}

static int load_file(const char *name) {
    char path[sizeof setting + 32];
    snprintf(path, sizeof path, "%s%s", *name == '/' ? "" : "/usr/share/zoneinfo/", name);
    FILE *stream = fopen(path, "re");
    if (!stream) return 0;
    unsigned char *end = file + fread(file, 1, sizeof file - 1, stream);
    fclose(stream);
    *end = 0;
    const unsigned char *second = file + part_size(file, end, 4);
    size_t size = part_size(second, end, 8);
    if (second == file || !size) return 0;
    change_count = big_endian(second + 32, 4), type_count = big_endian(second + 36, 4);
    changes = second + HEADER_SIZE, types = changes + 9 * change_count;
    const char *footer = (const char *)second + size + 1;
    snprintf(rule, sizeof rule, "%.*s", (int)strcspn(footer, "\n"), footer);
    return 1;
}

void tzset(void) {
    const char *name = getenv("TZ");
    name = name ? name + (*name == ':') : "/etc/localtime";
    if (is_loaded && !strcmp(name, setting)) return;
    int error = errno;
    snprintf(setting, sizeof setting, "%s", name);
    is_loaded = 1, type_count = 0;
    if (!load_file(setting)) strcpy(rule, setting);
    errno = error;
}

static int read_name(char **text, char name[LONGEST_NAME + 1]) {
    int is_quoted = **text == '<', length = 0;
    for (*text += is_quoted; is_quoted ? **text && **text != '>' : isalpha((unsigned char)**text); ++*text)
        if (length < LONGEST_NAME) name[length++] = **text;
    *text += **text == '>';
    name[length] = 0;
    return length;
}

/* Skips one separator first. */
static int read_number(char **text) { return **text ? strtoul(*text + 1, text, 10) % 1000 : 0; }

/* [+-]hours[:minutes[:seconds]] */
static long read_time(char **text) {
    int sign = **text == '-' ? -1 : 1;
    long seconds = labs(strtol(*text, text, 10) % 1000) * HOUR;
    for (int unit = 60; unit && **text == ':'; unit /= 60) seconds += unit * read_number(text);
    return sign * seconds;
}

/* ,Mmonth.week.weekday or ,Jday or ,day and then perhaps /time. The result is in local time. */
static time_t read_change(char **text, long long year) {
    long long day = __days_until(year, 0);
    char form = **text ? (*text)[1] : 0;
    *text += form == 'M' || form == 'J';
    int number = read_number(text);
    if (form == 'M') {
        int week = read_number(text), weekday = read_number(text);
        day = __days_until(year, number - 1);
        day += (weekday + 7 - weekday_of(day)) % 7 + 7 * (week - 1);
        if (day >= __days_until(year, number)) day -= 7;
    } else {
        day += number - (form == 'J' && !(is_leap(year) && number > 59));
    }
    return day * DAY + (**text == '/' ? ++*text, read_time(text) : 2 * HOUR);
}

static struct zone by_rule(time_t time) {
    static char names[2][LONGEST_NAME + 1];
    char *text = rule;
    if (!read_name(&text, names[0])) return (struct zone){0, 0, "UTC"};
    struct zone winter = {-read_time(&text), 0, names[0]};
    if (!read_name(&text, names[1])) return winter;
    struct zone summer = {*text && *text != ',' ? -read_time(&text) : winter.offset + HOUR, 1, names[1]};
    if (*text != ',') text = ",M3.2.0,M11.1.0";
    long long year = __year_of(floor_quotient(time % (1ll << 60) + winter.offset, DAY));
    time_t start = read_change(&text, year) - winter.offset, end = read_change(&text, year) - summer.offset;
    return (start < end ? start <= time && time < end : time < end || start <= time) ? summer : winter;
}

struct zone __zone_at(time_t time) {
    tzset();
    size_t passed = 0;
    while (type_count && passed < change_count && big_endian(changes + 8 * passed, 8) <= time) passed++;
    size_t number = passed ? changes[8 * change_count + passed - 1] : 0;
    if (number >= type_count || (passed == change_count && *rule)) return by_rule(time);
    const unsigned char *type = types + TYPE_SIZE * number;
    return (struct zone){big_endian(type, 4), type[4], (const char *)types + TYPE_SIZE * type_count + type[5]};
}
