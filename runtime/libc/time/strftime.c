/* Dates as text. */

#include <stdio.h>
#include <string.h>

#include "calendar.h"

enum { LONGEST = 64 };

const char *const __weekday_names[] = {"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"};
const char *const __month_names[] = {"January", "February", "March",     "April",   "May",      "June",
                                     "July",    "August",   "September", "October", "November", "December"};

/* In ISO 8601, a week belongs to the year of its Thursday. */
static int iso_week(const struct tm *date, long long *year) {
    int thursday = date->tm_yday - (date->tm_wday + 6) % 7 + 3;
    *year = date->tm_year + 1900ll;
    if (thursday < 0) thursday += 365 + is_leap(--*year);
    else if (thursday >= 365 + is_leap(*year)) thursday = 0, ++*year;
    return thursday / 7 + 1;
}

const char *__date_format(char letter) {
    switch (letter) {
    case 'c': return "%a %b %e %T %Y";
    case 'D': case 'x': return "%m/%d/%y";
    case 'F': return "%Y-%m-%d";
    case 'r': return "%I:%M:%S %p";
    case 'R': return "%H:%M";
    case 'T': case 'X': return "%H:%M:%S";
    default: return NULL;
    }
}

static int number(char *to, int digits, long long value) { return snprintf(to, LONGEST, "%0*lld", digits, value); }
static int text(char *to, int most, const char *whole) { return snprintf(to, LONGEST, "%.*s", most, whole); }

static int convert(char to[LONGEST], char letter, const struct tm *date) {
    long long year = date->tm_year + 1900ll, iso_year;
    int week = iso_week(date, &iso_year), days_since_monday = (date->tm_wday + 6) % 7;
    long minutes_east = date->tm_gmtoff / 60;
    const char *weekday = date->tm_wday + 0u < 7 ? __weekday_names[date->tm_wday] : "?";
    const char *month = date->tm_mon + 0u < 12 ? __month_names[date->tm_mon] : "?";
    switch (letter) {
    case 'a': return text(to, 3, weekday);
    case 'A': return text(to, -1, weekday);
    case 'b': case 'h': return text(to, 3, month);
    case 'B': return text(to, -1, month);
    case 'C': return number(to, 2, floor_quotient(year, 100));
    case 'd': return number(to, 2, date->tm_mday);
    case 'e': return snprintf(to, LONGEST, "%2d", date->tm_mday);
    case 'g': return number(to, 2, (iso_year % 100 + 100) % 100);
    case 'G': return number(to, 1, iso_year);
    case 'H': return number(to, 2, date->tm_hour);
    case 'I': return number(to, 2, (date->tm_hour + 11) % 12 + 1);
    case 'j': return number(to, 3, date->tm_yday + 1);
    case 'm': return number(to, 2, date->tm_mon + 1);
    case 'M': return number(to, 2, date->tm_min);
    case 'n': return text(to, 1, "\n");
    case 'p': return text(to, 2, date->tm_hour < 12 ? "AM" : "PM");
    case 's': return number(to, 1, mktime((struct tm[]){*date}));
    case 'S': return number(to, 2, date->tm_sec);
    case 't': return text(to, 1, "\t");
    case 'u': return number(to, 1, days_since_monday + 1);
    case 'U': return number(to, 2, (date->tm_yday + 7 - date->tm_wday) / 7);
    case 'V': return number(to, 2, week);
    case 'w': return number(to, 1, date->tm_wday);
    case 'W': return number(to, 2, (date->tm_yday + 7 - days_since_monday) / 7);
    case 'y': return number(to, 2, (year % 100 + 100) % 100);
    case 'Y': return number(to, 1, year);
    case 'z': return snprintf(to, LONGEST, "%+05ld", minutes_east / 60 * 100 + minutes_east % 60);
    case 'Z': return text(to, LONGEST - 1, date->tm_zone ? date->tm_zone : "");
    case '%': return text(to, 1, "%");
    }
    if (__date_format(letter)) return strftime(to, LONGEST, __date_format(letter), date);
    return text(to, 2, (char[]){'%', letter});
}

size_t strftime(char *to, size_t room, const char *format, const struct tm *date) {
    size_t length = 0;
    for (; *format; format++) {
        char piece[LONGEST] = {*format};
        size_t size = *format == '%' ? convert(piece, next_conversion(&format), date) : 1;
        if (length + size >= room) return 0;
        memcpy(to + length, piece, size);
        length += size;
    }
    if (room) to[length] = 0;
    return length;
}

char *asctime(const struct tm *date) {
    static char line[LONGEST];
    return date && strftime(line, sizeof line, "%c\n", date) ? line : NULL;
}

char *ctime(const time_t *time) { return asctime(localtime(time)); }
