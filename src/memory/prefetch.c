#include "memory/prefetch.h"

#include "memory/coherence.h"
#include "memory/next_line.h"

void prefetch_init(struct prefetchers *prefetchers, const struct prefetch_spec *spec,
                   struct mmu *mmu, struct cache *l1i, struct cache *l1d)
{
    *prefetchers = (struct prefetchers){.spec = *spec, .mmu = mmu, .l1i = l1i, .l1d = l1d};
    stride_init(&prefetchers->stride, spec->streams, MAX(spec->l1_distance, spec->l2_distance),
                mmu->line_shift);
    sequential_init(&prefetchers->stream, spec->stream_trackers, spec->stream_distance,
                    mmu->line_shift);
    region_init(&prefetchers->region, spec->region_patterns, spec->region_lines);
}

void prefetch_free(struct prefetchers *prefetchers)
{
    stride_free(&prefetchers->stride);
    sequential_free(&prefetchers->stream);
    region_free(&prefetchers->region);
}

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

HOT_INLINE void fetch(struct cache *cache, uint64_t line, uint64_t cycle, uint32_t mark)
{
    cache->prefetches += mark != 0;
    cache_acquire(cache, line, cycle, REQUEST_PREFETCH, false)->value |= mark;
}

void prefetch_line(struct mmu *mmu, struct cache *cache, uint64_t address, uint64_t cycle,
                   uint32_t mark)
{
    uint64_t line = absent_line(mmu, cache, address);
    if (line)
        fetch(cache, line, cycle, mark);
}

static void guess(struct mmu *mmu, struct cache *cache, uint64_t address, uint64_t cycle)
{
    uint64_t line = absent_line(mmu, cache, address);
    if (line && *slots_choose(cache_slots(cache, REQUEST_PREFETCH), cycle) <= cycle)
        fetch(cache, line, cycle, LINE_PREFETCHED);
}

static void issue_run(struct mmu *mmu, struct cache *cache, uint64_t address,
                      struct prefetch_run run, uint64_t cycle)
{
    for (uint32_t step = run.first; step <= run.last; step++)
        prefetch_line(mmu, cache, address + (uint64_t)run.stride * step, cycle, LINE_PREFETCHED);
}

/* The nearest steps go to the L1D, and the rest to the level below, from which they move up. */
static void run_stride(struct prefetchers *prefetchers, uint64_t pc, uint64_t address,
                       uint64_t cycle)
{
    struct prefetch_run run = stride_train(&prefetchers->stride, pc, address);
    if (run.first > run.last)
        return;
    uint32_t near = prefetchers->spec.l1_distance;
    if (near)
        issue_run(prefetchers->mmu, prefetchers->l1d, address,
                  (struct prefetch_run){run.stride, MIN(run.first, near), MIN(run.last, near)},
                  cycle);
    run.first = MAX(run.first, near + 1);
    issue_run(prefetchers->mmu, prefetchers->l1d->next, address, run, cycle);
}

static void run_region(struct prefetchers *prefetchers, uint64_t pc, uint64_t address,
                       uint64_t cycle)
{
    struct mmu *mmu = prefetchers->mmu;
    uint64_t line = address >> mmu->line_shift;
    uint64_t first = line & -(uint64_t)prefetchers->spec.region_lines;
    for (uint32_t left = region_train(&prefetchers->region, pc, line); left; left &= left - 1)
        guess(mmu, prefetchers->l1d->next,
              (first + (uint64_t)__builtin_ctz(left)) << mmu->line_shift, cycle);
}

void prefetch_after_data(struct prefetchers *prefetchers, uint64_t pc, uint64_t address,
                         uint64_t cycle)
{
    const struct prefetch_spec *spec = &prefetchers->spec;
    struct prefetch_run next = next_line_run(spec->next_lines, prefetchers->mmu->line_shift);
    for (uint32_t step = next.first; step <= next.last; step++)
        guess(prefetchers->mmu, prefetchers->l1d, address + (uint64_t)next.stride * step, cycle);
    if (spec->streams)
        run_stride(prefetchers, pc, address, cycle);
    if (spec->stream_trackers)
        issue_run(prefetchers->mmu, prefetchers->l1d->next, address,
                  sequential_train(&prefetchers->stream, address), cycle);
    if (spec->region_patterns)
        run_region(prefetchers, pc, address, cycle);
}

void prefetch_after_fetch(struct prefetchers *prefetchers, uint64_t address, uint64_t cycle)
{
    issue_run(prefetchers->mmu, prefetchers->l1i, address,
              next_line_run(prefetchers->spec.instruction_lines, prefetchers->mmu->line_shift),
              cycle);
}
