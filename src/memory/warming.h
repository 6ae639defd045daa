/* warming.h: keeps what caches and TLBs hold up to date, without time or counts.
 *
 * A direct-mapped list of recent lines stands in for each first-level cache, and one of pages for
 * its TLB, so that most accesses cost one comparison. Page faults happen as they would in time.
 * Prefetchers find every slot free.
 */
#pragma once

#include "memory/memory.h"

enum { RECENT_LINES = 1024, RECENT_PAGES = 128, WAITING_LINES = 8 };

enum use { USE_LOAD, USE_STORE, USE_PREFETCH, USE_FETCH };

struct recent_uses {
    uint64_t lines[RECENT_LINES]; /* twice the virtual line, plus one if it was written */
    struct {
        uint64_t page; /* plus one */
        uint32_t frame;
    } pages[RECENT_PAGES];
};

/* One core's, and owned by its MMU. */
struct warming {
    struct cputwin_port port; /* for the prefetchers */
    struct memory *memory;
    const uint64_t *cycle; /* what plug-ins are told */
    uint32_t line_shift, line_mask;
    bool has_plugin;          /* among its prefetchers, which must see every miss */
    bool reaches_first_level; /* else only the levels below it are kept up */
    /* A line waits its turn here, while the host fetches the tags of its sets. */
    struct waiting_line {
        uint64_t pc, address;
        uint64_t line; /* physical; 0 for none */
        enum cputwin_cause cause;
        bool is_new; /* else it was recent, and is now written */
    } waiting[WAITING_LINES];
    struct waiting_victim {
        struct cache *cache; /* that is to take it; NULL for none */
        uint64_t line;
        uint32_t bits;
    } victims[WAITING_LINES];
    struct cache *first; /* the L1 whose prefetchers are running */
    uint32_t turn, victim_turn;
    struct recent_uses code, data;
};

/* Call before the first access after anything was timed, and to change the depth. */
struct warming *warming_begin(struct memory *memory, bool reaches_first_level,
                              const uint64_t *cycle);

/* Call before anything is timed again. */
void warming_end(struct warming *warming);

/* Call when pages have moved. */
void warming_forget_uses(struct warming *warming);

/* For a page walk: takes the line into this cache. */
void warming_read(struct warming *warming, struct cache *cache, uint64_t line);

/* The general case of warming_use. */
void warming_use_slowly(struct warming *warming, enum use use, uint64_t pc, uint64_t address,
                        uint32_t bytes);

/* 0 if the access would change nothing. */
HOT_INLINE uint64_t warming_differs(const struct warming *warming, enum use use, uint64_t address,
                                    uint32_t bytes)
{
    const uint64_t *lines = use == USE_FETCH ? warming->code.lines : warming->data.lines;
    uint64_t first = address >> warming->line_shift;
    uint64_t last = (address + bytes - 1) >> warming->line_shift;
    uint64_t differs = (lines[first & warming->line_mask] | (use != USE_STORE)) ^ (first << 1 | 1);
    if (use == USE_FETCH) /* code often crosses into a second line, and seldom into a third */
        return differs | (lines[last & warming->line_mask] ^ last << 1) | (last - first) >> 1;
    return differs | (first ^ last);
}

/* A prefetch instruction does nothing: the access that it is for will follow. */
HOT_INLINE void warming_use(struct warming *warming, enum use use, uint64_t pc, uint64_t address,
                            uint32_t bytes)
{
    if (unlikely(warming_differs(warming, use, address, bytes)))
        warming_use_slowly(warming, use, pc, address, bytes);
}
