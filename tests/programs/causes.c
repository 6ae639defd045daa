/* Loops that each have one plain limit. Usage: causes FUNCTION */
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define LOOP static __attribute__((noipa)) void

enum { STEPS = 10000, WORDS = 1 << 17, PAGE_WORDS = 512 };

uint64_t words[WORDS];
static volatile uint64_t sink;

static uint64_t scramble(uint64_t state)
{
    return state * 6364136223846793005U + 1442695040888963407U;
}

LOOP hash(void)
{
    const uint8_t *bytes = (const uint8_t *)words;
    uint32_t state = 1;
    for (int i = 0; i < 4 * STEPS; i++)
        state = (state ^ bytes[i]) * 16777619;
    sink = state;
}

LOOP recurrence(void)
{
    double x = (double)sink;
    for (int i = 0; i < STEPS; i++)
        x = x * x * 0.25 + 0.1;
    sink = (uint64_t)x;
}

LOOP even(void)
{
    sink = 0;
}

LOOP odd(void)
{
    sink = 1;
}

LOOP dispatch(void)
{
    static void (*volatile const targets[])(void) = {even, odd};
    for (uint64_t i = 0, state = 1; i < STEPS; i++)
        targets[(state = scramble(state)) >> 63]();
}

LOOP touch(void)
{
    for (int i = 0; i < WORDS; i += PAGE_WORDS)
        words[i] = 1;
}

LOOP ask(void)
{
    for (int i = 0; i < 300; i++)
        sink = (uint64_t)getppid();
}

LOOP gather(void)
{
    uint64_t sum = 0;
    for (uint64_t i = 0, state = 1; i < UINT64_C(3) * STEPS; i++)
        sum += words[(state = scramble(state)) >> 47];
    sink = sum;
}

LOOP spill(void)
{
    for (volatile int i = 0; i < 4 * STEPS; i++)
        continue;
}

LOOP divide(void)
{
    static double numbers[512];
    for (int round = 0; round < 40; round++)
        for (int i = 0; i < 512; i++)
            numbers[i] = 7 / ((numbers[i] + 1) / 3.3);
    sink = (uint64_t)numbers[sink & 511];
}

LOOP count(void)
{
    static atomic_long counter;
    for (int i = 0; i < STEPS; i++)
        counter++;
}

LOOP split(void)
{
    if (fork() == 0)
        _exit(0);
    wait(NULL);
    sink = 0;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } loops[] = {
#define ROW(name) {#name, name}
        ROW(hash),  ROW(recurrence), ROW(dispatch), ROW(touch),  ROW(ask),
        ROW(split), ROW(gather),     ROW(spill),    ROW(divide), ROW(count),
    };
    for (size_t i = 0; i < sizeof loops / sizeof *loops; i++)
        if (argc > 1 && strcmp(argv[1], loops[i].name) == 0)
            loops[i].run();
    return 0;
}
