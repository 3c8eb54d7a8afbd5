/* Between seconds and dates. */

#include <errno.h>

#include "calendar.h"

/* With years that start in March the leap day comes last, and every five months have 153 days. */
long long __days_until(long long year, long long month) {
    long long years = floor_quotient(month - 2, 12);
    year += years, month -= 2 + 12 * years;
    long long leap_days = floor_quotient(year, 4) - floor_quotient(year, 100) + floor_quotient(year, 400);
    return 365 * year + leap_days + (153 * (int)month + 2) / 5 - 719468;
}

long long __year_of(long long day) {
    long long year = 1971 + floor_quotient(400 * day, 146097);
    while (__days_until(year, 0) > day) year--;
    return year;
}

static struct tm *split(time_t time, struct zone zone, struct tm *result) {
    if (time > 1ll << 60 || time < -(1ll << 60)) return errno = EOVERFLOW, NULL;
    long long day = floor_quotient(time + zone.offset, DAY), year = __year_of(day);
    if (year - 1900 != (int)(year - 1900)) return errno = EOVERFLOW, NULL;
    int second = time + zone.offset - day * DAY, day_of_year = day - __days_until(year, 0), month = day_of_year / 32;
    if (__days_until(year, month + 1) <= day) month++;
    *result = (struct tm){second % 60, second / 60 % 60, second / HOUR, day - __days_until(year, month) + 1, month,
                          year - 1900, weekday_of(day), day_of_year, zone.is_summer, zone.offset, zone.name};
    return result;
}

static time_t seconds_of(const struct tm *date) {
    long long day = __days_until(date->tm_year + 1900ll, date->tm_mon) + date->tm_mday - 1;
    return ((day * 24 + date->tm_hour) * 60 + date->tm_min) * 60 + date->tm_sec;
}

struct tm __last_date;

struct tm *gmtime_r(const time_t *time, struct tm *result) { return split(*time, (struct zone){0, 0, "GMT"}, result); }
struct tm *localtime_r(const time_t *time, struct tm *result) { return split(*time, __zone_at(*time), result); }
struct tm *gmtime(const time_t *time) { return gmtime_r(time, &__last_date); }
struct tm *localtime(const time_t *time) { return localtime_r(time, &__last_date); }

time_t timegm(struct tm *date) {
    time_t time = seconds_of(date);
    return gmtime_r(&time, date) ? time : -1;
}

time_t mktime(struct tm *date) {
    time_t local = seconds_of(date);
    /* The offset from before a change serves for the times that the change skips or repeats. */
    struct zone zone = __zone_at(local - DAY), later = __zone_at(local + DAY);
    if (__zone_at(local - zone.offset).offset != zone.offset && __zone_at(local - later.offset).offset == later.offset)
        zone = later;
    /* If the date says otherwise of summer time, it means the nearest offset of that kind. */
    for (int step = 1; step < 50 && date->tm_isdst >= 0 && zone.is_summer != (date->tm_isdst > 0); step++) {
        struct zone near = __zone_at(local + (step % 2 ? step : -step) * 4 * DAY);
        if (near.is_summer != zone.is_summer) zone = near;
    }
    time_t time = local - zone.offset;
    return localtime_r(&time, date) ? time : -1;
}
