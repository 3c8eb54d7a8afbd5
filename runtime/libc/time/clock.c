/* Reading clocks and waiting. */

#include <sys/resource.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

#include "../system/call.h"

enum { MILLION = 1000000 };

/* The kernel's older records count in words. */
struct short_time { long seconds, microseconds; };

static int read_clock(clockid_t clock, struct timespec *result) {
    struct kernel_time now;
    if (CALL(clock_gettime, clock, &now)) return -1;
    *result = (struct timespec){now.seconds, now.nanoseconds};
    return 0;
}

int clock_gettime(clockid_t clock, struct timespec *result) { return read_clock(clock, result); }
int timespec_get(struct timespec *now, int base) { return base == TIME_UTC && !read_clock(CLOCK_REALTIME, now); }
double difftime(time_t end, time_t start) { return end - start; }

time_t time(time_t *copy) {
    struct timespec now = {-1, 0};
    read_clock(CLOCK_REALTIME, &now);
    return copy ? *copy = now.tv_sec : now.tv_sec;
}

clock_t clock(void) {
    struct timespec used;
    return read_clock(CLOCK_PROCESS_CPUTIME_ID, &used) ? -1 : used.tv_sec * MILLION + used.tv_nsec / 1000;
}

int gettimeofday(struct timeval *result, void *zone) {
    struct timespec now;
    if ((void)zone, read_clock(CLOCK_REALTIME, &now)) return -1;
    *result = (struct timeval){now.tv_sec, now.tv_nsec / 1000};
    return 0;
}

clock_t times(struct tms *result) { return RAW_CALL(times, result); }

int getrusage(int who, struct rusage *result) {
    struct { struct short_time user, system; long counts[14]; } usage;
    if (CALL(getrusage, who, &usage)) return -1;
    result->ru_utime = (struct timeval){usage.user.seconds, usage.user.microseconds};
    result->ru_stime = (struct timeval){usage.system.seconds, usage.system.microseconds};
    __builtin_memcpy(&result->ru_maxrss, usage.counts, sizeof usage.counts);
    return 0;
}

int nanosleep(const struct timespec *wanted, struct timespec *rest) {
    struct kernel_time span = {wanted->tv_sec, wanted->tv_nsec};
    int result = CALL(clock_nanosleep, CLOCK_REALTIME, 0, &span, &span);
    if (result && rest) *rest = (struct timespec){span.seconds, span.nanoseconds};
    return result;
}

unsigned sleep(unsigned seconds) {
    struct timespec span = {seconds, 0};
    return nanosleep(&span, &span) ? span.tv_sec : 0;
}

int usleep(useconds_t span) { return nanosleep(&(struct timespec){span / MILLION, span % MILLION * 1000}, NULL); }

unsigned alarm(unsigned seconds) {
    struct { struct short_time interval, first; } wanted = {.first.seconds = seconds}, former = {0};
    RAW_CALL(setitimer, 0, &wanted, &former);
    return former.first.seconds + (former.first.microseconds != 0);
}
