#include "memory/prefetch.h"

#include "machine/plugin.h"
#include "memory/coherence.h"
#include "memory/next_line.h"
#include "memory/region.h"
#include "memory/sequential.h"
#include "memory/stride.h"

/* The physical line, or 0 if there is nothing to fetch. Were a victim cache to fetch a line that
 * the level above holds, it would have it twice. */
HOT_INLINE uint64_t absent_line(struct mmu *mmu, struct cache *cache, uint64_t address)
{
    uint64_t line = mmu_peek(mmu, address);
    bool is_needless =
        !line || cache->level == LEVEL_DRAM || table_peek(cache->tags, line) ||
        (cache->inclusion == INCLUSION_VICTIM && table_peek(cache->above[0]->tags, line));
    return is_needless ? 0 : line;
}

void prefetch_line(struct mmu *mmu, struct cache *cache, uint64_t address, uint64_t cycle)
{
    uint64_t line = absent_line(mmu, cache, address);
    if (line)
        cache_acquire(cache, line, cycle, REQUEST_PREFETCH, false);
}

static uint64_t serve(struct cputwin_port *port, uint64_t address, unsigned flags)
{
    struct prefetchers *prefetchers = (struct prefetchers *)port;
    struct cache *cache = prefetchers->targets[flags & CPUTWIN_INTO_L2];
    uint64_t line = absent_line(prefetchers->mmu, cache, address);
    uint64_t cycle = prefetchers->request.cycle;
    if (!line || (flags & CPUTWIN_IF_IDLE &&
                  *slots_choose(cache_slots(cache, REQUEST_PREFETCH), cycle) > cycle))
        return 0;
    cache->prefetches++;
    struct entry *entry = cache_acquire(cache, line, cycle, REQUEST_PREFETCH, false);
    entry->value |= LINE_PREFETCHED;
    return entry->ready_cycle;
}

/* Any of `wanted` may be NULL. */
static void init(struct prefetchers *prefetchers, struct mmu *mmu, struct cache *l1,
                 struct cputwin_prefetcher *const wanted[MAX_PREFETCHERS])
{
    *prefetchers = (struct prefetchers){.port = {serve}, .mmu = mmu, .targets = {l1, l1->next}};
    for (size_t i = 0, count = 0; i < MAX_PREFETCHERS; i++)
        if (wanted[i])
            prefetchers->each[count++] = wanted[i];
}

void prefetch_init_data(struct prefetchers *prefetchers, const struct prefetch_spec *spec,
                        struct mmu *mmu, struct cache *l1d)
{
    unsigned shift = mmu->line_shift;
    struct cputwin_prefetcher *wanted[MAX_PREFETCHERS] = {
        spec->next_lines ? next_line_new(spec->next_lines, shift, CPUTWIN_IF_IDLE) : NULL,
        spec->streams ? stride_new(spec, shift) : NULL,
        spec->stream_trackers ? sequential_new(spec, shift) : NULL,
        spec->region_patterns ? region_prefetcher_new(spec, shift) : NULL,
        spec->has_plugin ? plugin_create(spec->plugin) : NULL,
    };
    init(prefetchers, mmu, l1d, wanted);
}

void prefetch_init_code(struct prefetchers *prefetchers, const struct prefetch_spec *spec,
                        struct mmu *mmu, struct cache *l1i)
{
    struct cputwin_prefetcher *wanted[MAX_PREFETCHERS] = {
        spec->instruction_lines
            ? next_line_new(spec->instruction_lines, mmu->line_shift, CPUTWIN_INTO_L1)
            : NULL,
        spec->has_instruction_plugin ? plugin_create(spec->instruction_plugin) : NULL,
    };
    init(prefetchers, mmu, l1i, wanted);
}

void prefetch_free(struct prefetchers *prefetchers)
{
    for (struct cputwin_prefetcher **each = prefetchers->each; *each; each++)
        POLICY_DESTROY(*each);
}
