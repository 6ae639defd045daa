/* core.c: making a core, and reading its counts. run.c has its loop. */
#include "core/state.h"

#include <string.h>

static enum tier tier_of(const struct core_spec *spec)
{
    if (spec->in_order || spec->blocking_loads || !spec->forwarding || spec->writeback_cycles ||
        spec->result_buses || spec->free_at_write)
        return TIER_FULL;
    return spec->misaligned.load_bytes || spec->misaligned.store_bytes ||
                   spec->forward.alias_bytes || spec->store_sets || spec->rename.memory
               ? TIER_ACCESSES
               : TIER_PLAIN;
}

static uint32_t backlog_entries(const struct machine *machine)
{
    uint32_t entries = 0;
    for (uint32_t i = 0; i < machine->scheduler_count; i++)
        entries += machine->schedulers[i].backlog;
    return entries;
}

struct core *core_new(const struct machine *machine)
{
    struct core *core = core_new_on(memory_new(machine));
    core->owns_memory = true;
    return core;
}

struct core *core_new_on(struct memory *memory)
{
    const struct machine *machine = memory->chip->machine;
    struct core *core = g_new0(struct core, 1);
    const struct core_spec *spec = &machine->core;
    core->machine = machine;
    core->spec = *spec;
    core->tier = tier_of(spec);
    core->commit_cause = CAUSE_STORES;
    core->width = spec->width;
    core->retire_width = spec->retire_width ? spec->retire_width : spec->width;
    core->position = (struct position){.dispatch_cycle = 1, .left = core->width};
    ring_init(&core->retired, spec->rob);
    ring_init(&core->dispatched, MAX(machine->front.fetch.queue - 1, 1));
    ring_init(&core->backlog, backlog_entries(machine));
    for (enum queue queue = 0; queue < QUEUE_COUNT; queue++)
        ring_init(&core->queues[queue], queue_entries(machine, queue));
    routes_init(&core->routes, machine, ALL_PIPES);
    store_sets_init(&core->store_sets, spec->store_sets);
    memory_renames_init(&core->memory_renames, spec->rename.memory);
    if (spec->result_buses) {
        core->result_buses = g_new0(struct result_buses, 1);
        core->result_buses->count = spec->result_buses;
    }
    core->memory = memory;
    frontend_init(&core->frontend, machine, core->memory);
    forwarding_init(&core->forwarding, spec->store_queue);
    calendar_init(&core->calendar, machine);
    return core;
}

void core_free(struct core *core)
{
    forwarding_free(&core->forwarding);
    frontend_free(&core->frontend);
    if (core->owns_memory)
        memory_free(core->memory);
    g_free(core->result_buses);
    memory_renames_free(&core->memory_renames);
    store_sets_free(&core->store_sets);
    routes_free(&core->routes);
    if (core->other_routes.turns)
        routes_free(&core->other_routes);
    for (enum queue queue = 0; queue < QUEUE_COUNT; queue++)
        ring_free(&core->queues[queue]);
    ring_free(&core->backlog);
    ring_free(&core->retired);
    ring_free(&core->dispatched);
    g_free(core);
}

void core_watch(struct core *core, op_watcher *watcher, void *context)
{
    core->watcher = watcher;
    core->watcher_context = context;
    core->tier = watcher ? TIER_FULL : tier_of(&core->spec);
}

struct memory *core_memory(struct core *core)
{
    return core->memory;
}

uint64_t core_resume(struct core *core, uint64_t cycle, uint64_t space)
{
    struct position *at = &core->position;
    cycle = max_u64(cycle, at->retire_cycle);
    core->absent_cycles += cycle - at->retire_cycle;
    at->retire_cycle = cycle;
    at->dispatch_cycle = cycle + 1;
    at->left = core->width;
    frontend_restart(&core->frontend, cycle, CAUSE_FETCH);
    core->frontend.space = core->space = space;
    return cycle;
}

uint64_t core_space(const struct core *core)
{
    return core->space;
}

void core_wait(struct core *core, uint64_t cycle)
{
    if (cycle > core->frontend.ready_cycle)
        frontend_restart(&core->frontend, cycle, CAUSE_COHERENCE);
}

void core_forget_fetch(struct core *core)
{
    core->frontend.line = NO_WINDOW;
}

static void read_cache(const struct cache *cache, enum structure structure,
                       struct core_counts *counts)
{
    counts->structures[structure] = (struct miss_count){cache->accesses, cache->misses};
    struct cache_counts *own = &counts->caches[structure];
    own->transfers = cache->reads + cache->writes;
    own->prefetches = cache->prefetches;
    own->used_prefetches = cache->used_prefetches;
    memcpy(own->kinds, cache->miss_kinds, sizeof own->kinds);
}

void core_read_memory_counts(const struct core *core, struct core_counts *counts)
{
    const struct memory *memory = core->memory;
    const struct mmu *mmu = &memory->mmu;
    struct miss_count *structures = counts->structures;
    counts->page_faults = mmu->page_faults;
    counts->late_cycles = memory->late_cycles;
    counts->dram_transfers = memory->dram.reads + memory->dram.writes;
    read_cache(&memory->l1i, STRUCTURE_L1I, counts);
    read_cache(&memory->l1d, STRUCTURE_L1D, counts);
    read_cache(&memory->l2, STRUCTURE_L2, counts);
    read_cache(&memory->l3, STRUCTURE_L3, counts);
    structures[STRUCTURE_ITLB] = (struct miss_count){memory->l1i.accesses, mmu->instruction.misses};
    structures[STRUCTURE_DTLB] = (struct miss_count){memory->l1d.accesses, mmu->data.misses};
    structures[STRUCTURE_L2TLB] =
        (struct miss_count){mmu->instruction.misses + mmu->data.misses, mmu->second.misses};
#define X(name) counts->name = memory->l1d.agent ? memory->l1d.agent->name : 0;
    COHERENCE_COUNTS(X)
#undef X
}

void core_read_counts(const struct core *core, struct core_counts *counts)
{
    const struct predictor *predictor = &core->frontend.predictor;
    *counts = (struct core_counts){
        .cycles = core->position.retire_cycle - core->absent_cycles,
        .branches = predictor->branches,
        .mispredicts = predictor->mispredicts,
        .btb_misses = predictor->btb_misses,
        .ordering_flushes = core->ordering_flushes,
    };
    core_read_memory_counts(core, counts);
    topdown_read(core->topdown, core->slot_count,
                 core->earlier_slots + (counts->cycles - core->earlier_cycles) * core->width,
                 counts);
    memcpy(counts->mispredict_kinds, core->frontend.mispredicts, sizeof counts->mispredict_kinds);
}

void core_read_events(const struct core *core, uint64_t events[OP_EVENT_COUNT])
{
    const struct memory *memory = core->memory;
    events[OP_MISPREDICTS] = core->frontend.predictor.mispredicts;
    events[OP_L1I_MISSES] = memory->l1i.misses;
    events[OP_L1D_MISSES] = memory->l1d.misses;
    events[OP_L2_MISSES] = memory->l2.misses;
    events[OP_L3_MISSES] = memory->l3.misses;
    events[OP_CONFLICTS] =
        memory->l1i.miss_kinds[MISS_CONFLICT] + memory->l1d.miss_kinds[MISS_CONFLICT] +
        memory->l2.miss_kinds[MISS_CONFLICT] + memory->l3.miss_kinds[MISS_CONFLICT];
    events[OP_ITLB_MISSES] = memory->mmu.instruction.misses;
    events[OP_DTLB_MISSES] = memory->mmu.data.misses;
    events[OP_WALKS] = memory->mmu.second.misses;
    events[OP_PAGE_FAULTS] = memory->mmu.page_faults;
    events[OP_L2_BYTES] = (memory->l2.reads + memory->l2.writes) * memory->line_size;
    events[OP_L3_BYTES] = (memory->l3.reads + memory->l3.writes) * memory->line_size;
    events[OP_DRAM_BYTES] = (memory->dram.reads + memory->dram.writes) * memory->line_size;
}

void core_end_stretch(struct core *core)
{
    topdown_share_out(&core->topdown);
}
