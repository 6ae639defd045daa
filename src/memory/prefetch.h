/* prefetch.h: one L1's prefetchers, and the way from their requests into the caches.
 *
 * Each, built in or not, is a struct cputwin_prefetcher. They see L1 misses and first uses of lines
 * prefetched into the L1. A request for an unmapped page is dropped. One that continues a confirmed
 * stream waits for a slot; a guess (next-line or region, for data) is dropped if none is free.
 */
#pragma once

#include "memory/mmu.h"

enum { MAX_PREFETCHERS = 5 };

struct prefetchers {
    struct cputwin_port port;
    struct mmu *mmu;
    struct cache *targets[2]; /* by CPUTWIN_INTO_L2 */
    struct cputwin_request request;
    struct cputwin_prefetcher *each[MAX_PREFETCHERS + 1]; /* ends with NULL */
};

void prefetch_init_data(struct prefetchers *prefetchers, const struct prefetch_spec *spec,
                        struct mmu *mmu, struct cache *l1d);
void prefetch_init_code(struct prefetchers *prefetchers, const struct prefetch_spec *spec,
                        struct mmu *mmu, struct cache *l1i);
void prefetch_free(struct prefetchers *prefetchers);

/* Shows them the request that the L1 is serving. */
HOT_INLINE void prefetch_train(struct prefetchers *prefetchers, uint64_t address, uint64_t cycle,
                               bool was_prefetched)
{
    struct cputwin_request *serving = prefetchers->targets[0]->serving;
    prefetchers->request = (struct cputwin_request){address,       serving->pc,    cycle,
                                                    serving->core, serving->cause, was_prefetched};
    serving->cause = CPUTWIN_CAUSE_PREFETCH;
    for (struct cputwin_prefetcher **each = prefetchers->each; *each; each++)
        (*each)->train(*each, &prefetchers->request, &prefetchers->port);
}

/* For a prefetch instruction: brings one line into `cache`, unless it is there. */
void prefetch_line(struct mmu *mmu, struct cache *cache, uint64_t address, uint64_t cycle);
