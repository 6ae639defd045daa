#include "memory/region.h"

#include "memory/table.h"

#include <glib.h>

enum { REGION_MAX_LINES = 32, REGION_OPEN_COUNT = 16, PATTERN_WAYS = 4 };

struct region_prefetcher {
    struct cputwin_prefetcher base;
    struct table open;                    /* by region; value: the lines used so far */
    uint64_t triggers[REGION_OPEN_COUNT]; /* parallel to its entries */
    struct table patterns;                /* by trigger; value: the latest footprint */
    uint32_t *agreed;                     /* parallel to its entries */
    unsigned region_bits, line_shift;
};

static void file_footprint(struct region_prefetcher *prefetcher, uint64_t trigger,
                           uint32_t footprint)
{
    struct entry *pattern = table_lookup(&prefetcher->patterns, trigger);
    if (!pattern && is_power_of_two(footprint))
        return;
    if (!pattern)
        pattern = table_insert(&prefetcher->patterns, trigger, NULL);
    prefetcher->agreed[pattern - prefetcher->patterns.entries] = pattern->value & footprint;
    pattern->value = footprint;
}

/* Returns one bit for each line to fetch, counted from the start of `line`'s region. */
static uint32_t follow(struct region_prefetcher *prefetcher, uint64_t pc, uint64_t line)
{
    uint64_t region = line >> prefetcher->region_bits;
    uint64_t offset = line - (region << prefetcher->region_bits);
    struct entry closed, *open = table_lookup(&prefetcher->open, region);
    if (open) {
        open->value |= 1U << offset;
        return 0;
    }
    open = table_insert(&prefetcher->open, region, &closed);
    open->value = 1U << offset;
    uint64_t *trigger = &prefetcher->triggers[open - prefetcher->open.entries];
    if (closed.tag)
        file_footprint(prefetcher, *trigger, closed.value);
    *trigger = (pc * REGION_MAX_LINES + offset) * HASH_MULTIPLIER >> 24;
    const struct entry *pattern = table_lookup(&prefetcher->patterns, *trigger);
    return pattern ? prefetcher->agreed[pattern - prefetcher->patterns.entries] & ~open->value : 0;
}

static void train(struct cputwin_prefetcher *base, const struct cputwin_request *request,
                  struct cputwin_port *port)
{
    struct region_prefetcher *prefetcher = (struct region_prefetcher *)base;
    uint64_t line = request->address >> prefetcher->line_shift;
    uint64_t first = line >> prefetcher->region_bits << prefetcher->region_bits;
    for (uint32_t left = follow(prefetcher, prefetch_site(request), line); left; left &= left - 1)
        port->prefetch(port, (first + (uint64_t)__builtin_ctz(left)) << prefetcher->line_shift,
                       CPUTWIN_INTO_L2 | CPUTWIN_IF_IDLE);
}

static void destroy(void *base)
{
    struct region_prefetcher *prefetcher = base;
    table_free(&prefetcher->open);
    table_free(&prefetcher->patterns);
    g_free(prefetcher->agreed);
    g_free(prefetcher);
}

struct cputwin_prefetcher *region_prefetcher_new(const struct prefetch_spec *spec,
                                                 unsigned line_shift)
{
    struct region_prefetcher *prefetcher = g_new0(struct region_prefetcher, 1);
    prefetcher->base = (struct cputwin_prefetcher){train, destroy};
    table_init(&prefetcher->open, REGION_OPEN_COUNT, 0);
    table_init(&prefetcher->patterns, spec->region_patterns,
               MIN(spec->region_patterns, PATTERN_WAYS));
    prefetcher->agreed = g_new0(uint32_t, spec->region_patterns);
    prefetcher->region_bits = floor_log2(spec->region_lines);
    prefetcher->line_shift = line_shift;
    return &prefetcher->base;
}
