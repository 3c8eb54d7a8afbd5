/* The Gregorian calendar, and time zones. */

#include <time.h>

enum { DAY = 86400, HOUR = 3600 };

struct zone {
    /* Seconds east of Greenwich. */
    long offset;
    int is_summer;
    const char *name;
};

struct zone __zone_at(time_t time);

static inline long long floor_quotient(long long dividend, int divisor) {
    return dividend / divisor - (dividend % divisor < 0);
}

static inline int is_leap(long long year) { return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0); }
static inline int weekday_of(long long day) { return (day % 7 + 11) % 7; }

/* Days from 1970 to the start of a month, which counts from 0 and may lie outside the year. */
long long __days_until(long long year, long long month);
long long __year_of(long long day);

extern const char *const __weekday_names[7], *const __month_names[12];
/* What a conversion such as %T is short for, or null. */
const char *__date_format(char letter);

/* Moves from a `%` to its letter. The modifiers E and O mean nothing in the "C" locale. */
static inline char next_conversion(const char **format) {
    if ((*format)[1] == 'E' || (*format)[1] == 'O') ++*format;
    return (*format)[1] ? *++*format : 0;
}
