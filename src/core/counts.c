#include "core/counts.h"

#include <stddef.h>

#define ADD(field) sum->field += after->field - before->field;

#define ADD_EACH(field)                                                          \
    for (size_t each = 0; each < sizeof sum->field / sizeof *sum->field; each++) \
    ADD(field[each])

/* A reading shares out the last stretch's stalls for the time being, so a cause may shrink. */
static void keep_positive(double *slots, size_t count)
{
    for (size_t i = 0; i < count; i++)
        slots[i] = slots[i] > 0 ? slots[i] : 0;
}

void counts_add(struct core_counts *sum, const struct core_counts *before,
                const struct core_counts *after)
{
    ADD(cycles)
    ADD(branches)
    ADD(mispredicts)
    ADD(btb_misses)
    ADD(ordering_flushes)
    ADD_EACH(slots)
    ADD_EACH(pipe_slots)
    ADD_EACH(full_slots)
    ADD_EACH(mispredict_slots)
    ADD_EACH(mispredict_kinds)
    keep_positive(sum->slots, CAUSE_COUNT);
    keep_positive(sum->pipe_slots, MACHINE_MAX_PIPES);
    counts_add_memory(sum, before, after);
}

void counts_add_memory(struct core_counts *sum, const struct core_counts *before,
                       const struct core_counts *after)
{
    ADD(page_faults)
    ADD(dram_transfers)
    ADD(late_cycles)
    COHERENCE_COUNTS(ADD)
    for (size_t i = 0; i < STRUCTURE_COUNT; i++) {
        ADD(structures[i].accesses)
        ADD(structures[i].misses)
    }
    for (size_t i = 0; i < CACHE_COUNT; i++) {
        ADD(caches[i].transfers)
        ADD(caches[i].prefetches)
        ADD(caches[i].used_prefetches)
        ADD_EACH(caches[i].kinds)
    }
}
