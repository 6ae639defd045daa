/* Ranks the pages of a random web of 170 MB: each link is a load from a far corner of memory. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { PAGES = 1 << 21, LINKS = 16 };

static uint32_t sources[PAGES][LINKS];
static double shares[PAGES], ranks[PAGES];
static uint32_t degrees[PAGES];

/* Half of the links come from nearby, and half from anywhere. */
static __attribute__((noinline)) void link_pages(void)
{
    uint64_t state = 1;
    for (uint32_t page = 0; page < PAGES; page++) {
        for (int link = 0; link < LINKS; link++) {
            state = state * 6364136223846793005U + 1;
            uint32_t distance = (uint32_t)(state >> 33) % (link % 2 ? PAGES : 256);
            degrees[sources[page][link] = (page + distance) % PAGES]++;
        }
        ranks[page] = 1;
    }
}

static __attribute__((noinline)) void share_out(void)
{
    for (uint32_t page = 0; page < PAGES; page++)
        shares[page] = degrees[page] ? ranks[page] / degrees[page] : 0;
}

static __attribute__((noinline)) void gather(void)
{
    for (uint32_t page = 0; page < PAGES; page++) {
        double sum = 0;
        for (int link = 0; link < LINKS; link++)
            sum += shares[sources[page][link]];
        ranks[page] = 0.15 + 0.85 * sum;
    }
}

int main(int argc, char **argv)
{
    link_pages();
    for (long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1; rounds > 0; rounds--) {
        share_out();
        gather();
    }
    printf("the first page ranks %.6f\n", ranks[0]);
    return 0;
}
