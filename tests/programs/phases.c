/* Code whose pace changes, for sampling.
 * Usage: phases changing|periodic|resident|markers|threads|forks|light-sharing|heavy-sharing ROUNDS
 */
#include "../../include/cputwin_markers.h"
#include "team.h"

#include <stdint.h>
#include <sys/mman.h>
#include <sys/wait.h>

#define CALLED static __attribute__((noinline))

enum { LINE_BYTES = 64, TABLE_LINES = 1 << 14 };

static long rounds;
static volatile char table[TABLE_LINES][LINE_BYTES];
static volatile uint64_t sink;

CALLED void quick(long steps)
{
    work(steps);
    sink = 0;
}

CALLED void slow(long steps)
{
    uint64_t value = sink + 3;
    while (steps--)
        value *= value;
    sink = value;
}

CALLED void guess(long steps)
{
    for (uint64_t state = (uint64_t)steps; steps--;) {
        state = state * 6364136223846793005U + 1;
        if (state >> 63)
            sink = state;
    }
}

/* Each line is used again only after all of the others, and each load waits for the one before. */
CALLED void tour(long steps)
{
    static uint32_t line;
    while (steps--) {
        line = (line * 4005 + 1 + (uint32_t)table[line][0]) % TABLE_LINES;
        work(8);
    }
}

CALLED void touch_new_pages(void)
{
    enum { BYTES = 1 << 16 };
    char *pages = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        abort();
    memset(pages, 1, BYTES);
    munmap(pages, BYTES);
}

static void *change(void *unused)
{
    for (long round = 0; round < rounds; round++) {
        quick(30000);
        slow(20000);
        guess(10000);
        touch_new_pages();
    }
    return unused;
}

static _Alignas(LINE_BYTES) atomic_long counters[2];
static long pause_steps;

static void *count(void *index)
{
    for (long round = 0; round < rounds; round++) {
        counters[(long)index]++;
        slow(pause_steps);
    }
    return NULL;
}

static void mark(void)
{
    slow(rounds * 30000);
    for (int part = 0; part < 2; part++) {
        CPUTWIN_START();
        change(NULL);
        CPUTWIN_STOP();
        slow(rounds * 30000);
    }
}

static void run(const char *mode)
{
    if (strcmp(mode, "periodic") == 0) {
        for (long round = 0; round < rounds; round++)
            quick(10000), slow(10000);
    } else if (strcmp(mode, "resident") == 0) {
        tour(rounds * TABLE_LINES);
    } else if (strcmp(mode, "markers") == 0) {
        mark();
    } else if (strcmp(mode, "threads") == 0) {
        run_team(3, change);
    } else if (strstr(mode, "-sharing")) {
        pause_steps = *mode == 'l' ? 1000 : 10;
        run_team(2, count);
    } else {
        pid_t child = strcmp(mode, "forks") == 0 ? fork() : -1;
        change(NULL);
        if (child == 0)
            _exit(0);
        wait(NULL);
    }
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    rounds = number(argv[2]);
    double began = now_ns();
    run(argv[1]);
    /* Not as text, whose instructions would depend on the time. */
    double seconds = (now_ns() - began) / 1e9;
    return write(STDOUT_FILENO, &seconds, sizeof seconds) != sizeof seconds;
}
