/* Dates, in zones that TZ spells out. */
// needs: a kernel
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(void) {
    static const char *zones[] = {"UTC0", "CET-1CEST,M3.5.0,M10.5.0/3", "<+1030>-10:30<+11>-11,M10.1.0,M4.1.0", "AAA5BBB,J60/1,300"};
    static const long long times[] = {86400, 951782400, 1230768000, 1711846799, 1711846800, 1729990799, 1729990800, 4102444800};
    char text[200];
    for (int zone = 0; zone < 4; zone++) {
        setenv("TZ", zones[zone], 1);
        tzset();
        for (int i = 0; i < 8; i++) {
            struct tm date = *localtime(&(time_t){times[i]});
            strftime(text, sizeof text, "%c %z %Z %j %U %W %G-%V-%u %C %y %r", &date);
            printf("%s %d\n", text, mktime(&date) == times[i]);
        }
        struct tm odd = {.tm_year = 124, .tm_mon = -6, .tm_mday = 400, .tm_min = -1, .tm_isdst = -1};
        printf("%lld ", (long long)mktime(&odd));
        printf("%d %s", odd.tm_isdst, asctime(&odd));
    }
    printf("%s", asctime(gmtime(&(time_t){-10000000000})));
    printf("%zu\n", strftime(text, 4, "%Y", gmtime(&(time_t){0})));
    struct tm read = {0};
    printf("[%s] ", strptime("Tue february 9 12:05:01 am 21 rest", "%a %B %e %r %y", &read));
    printf("%d %d %s", read.tm_yday, !strptime("13", "%m", &(struct tm){0}), asctime(&read));
    struct timespec now;
    printf("%d %d\n", timespec_get(&now, TIME_UTC) && difftime(time(NULL), now.tv_sec) < 60 && now.tv_sec > 1700000000, clock() >= 0);
}
