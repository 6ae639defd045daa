/* A chain of loads through one line of each 4 KiB, in small pages and in huge ones. The lines fit
 * the L2, but their small pages do not fit the TLBs. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { PAGE = 4096, PAGES = 4096, HUGE = 2 << 20, STEPS = 300000 };

static void **line_of(char *memory, size_t page)
{
    return (void **)(memory + page * PAGE + (page + page / 64) % 64 * 64);
}

static void **make_chain(int advice)
{
    char *memory = aligned_alloc(HUGE, (size_t)PAGE * PAGES);
    if (!memory)
        exit(2);
    madvise(memory, (size_t)PAGE * PAGES, advice);
    for (size_t page = 0; page < PAGES; page++)
        *line_of(memory, page) = line_of(memory, (page * 1237 + 2021) % PAGES);
    return line_of(memory, 0);
}

__attribute__((always_inline)) static inline void *follow(void **link)
{
    for (size_t step = 0; step < STEPS; step++)
        link = *link;
    return link;
}

__attribute__((noipa)) static void *small_pages(void **link)
{
    return follow(link);
}

__attribute__((noipa)) static void *huge_pages(void **link)
{
    return follow(link);
}

int main(void)
{
    printf("%zu\n", (size_t)small_pages(make_chain(MADV_NOHUGEPAGE)) % HUGE);
    printf("%zu\n", (size_t)huge_pages(make_chain(MADV_HUGEPAGE)) % HUGE);
    return 0;
}
