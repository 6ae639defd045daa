/* Linked into the probe with --wrap, to give it a worse system. TICK_NS makes the timer step that
 * seldom, and NO_EXEC refuses executable memory. */
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

int __real_clock_gettime(clockid_t clock, struct timespec *time);
int __wrap_clock_gettime(clockid_t clock, struct timespec *time);
int __real_mprotect(void *start, size_t bytes, int access);
int __wrap_mprotect(void *start, size_t bytes, int access);

int __wrap_clock_gettime(clockid_t clock, struct timespec *time)
{
    static long tick;
    if (!tick) {
        const char *text = getenv("TICK_NS");
        tick = text ? strtol(text, NULL, 10) : 1;
    }
    int status = __real_clock_gettime(clock, time);
    time->tv_nsec -= time->tv_nsec % tick;
    return status;
}

int __wrap_mprotect(void *start, size_t bytes, int access)
{
    if (!(access & PROT_EXEC) || !getenv("NO_EXEC"))
        return __real_mprotect(start, bytes, access);
    errno = EACCES;
    return -1;
}
