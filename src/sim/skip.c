#include "sim/skip.h"

#include "core/warm.h"
#include "sim/sprint.h"

/* Outside the region, which may begin at any time, all is kept warm. */
HOT_INLINE enum stage stage_of(const struct thread *thread)
{
    return schedule_is_in_gap(&thread->schedule) ? thread->schedule.stage : STAGE_NEAR;
}

static void begin(struct cpu *cpu, enum stage stage)
{
    cpu->warming = warming_begin(core_memory(cpu->core), stage == STAGE_NEAR, &cpu->charged.cycle);
    cpu->warming_stage = stage;
    cpu->charged.flush_cycles = 0;
}

void skip_end(struct cpu *cpu)
{
    warming_end(g_steal_pointer(&cpu->warming));
    cpu->warming_stage = STAGE_LEAD_IN;
    core_end_warming(cpu->core);
    cpu_resume(cpu, 0, core_space(cpu->core));
}

/* In an exact profile they go to the block's last access, as nothing tells which one it was. */
static __attribute__((noinline)) void charge_faults(struct simulation *simulation, size_t machine)
{
    struct timed_block *block = simulation->latest;
    struct thread *thread = simulation->thread;
    struct cpu *cpu = simulation->instances[machine].cpu;
    uint32_t count = (uint32_t)core_memory(cpu->core)->mmu.page_faults - cpu->charged.page_faults;
    cpu->charged.page_faults += count;
    uint64_t cycles = account_charge(simulation, machine, payer_of(simulation, block, machine),
                                     KERNEL_PAGE_FAULTS, count);
    if (!simulation->options.is_exact || !thread->is_counted ||
        machine >= simulation->profiled_count)
        return;
    const struct block *code = block->block;
    struct tally **tally = tallies_of(simulation, block, machine);
    tally += code->access_count ? code->accesses[code->access_count - 1].instruction : 0;
    tally_add(tally, METRIC_KERNEL, cycles);
    tally_add(tally, METRIC_PAGE_FAULTS, count);
    stack_charge(thread->stack, machine, METRIC_KERNEL, cycles);
    stack_charge(thread->stack, machine, METRIC_PAGE_FAULTS, count);
}

HOT_INLINE void move_clock(struct simulation *simulation, size_t machine, struct cpu *cpu,
                           uint64_t steps, bool is_counted)
{
    struct estimate *estimate = &cpu->account->estimate;
    uint64_t fraction =
        estimate->fraction + steps * (is_counted ? estimate->rate : estimate->outside_rate);
    estimate->fraction = fraction & ((1 << RATE_SHIFT) - 1);
    estimate->skipped_cycles += is_counted ? fraction >> RATE_SHIFT : 0;
    cpu->charged.cycle += fraction >> RATE_SHIFT;
    if (unlikely(cpu->siblings)) /* they are kept in order by their cores' clocks */
        cpu_resume(cpu, 0, core_space(cpu->core));
    if (unlikely((uint32_t)cpu->warming->memory->mmu.page_faults != cpu->charged.page_faults))
        charge_faults(simulation, machine);
}

HOT_INLINE struct cpu *warming_cpu(struct simulation *simulation, size_t machine, enum stage stage)
{
    struct cpu *cpu = simulation->instances[machine].cpu;
    if (unlikely(cpu->warming_stage != stage))
        begin(cpu, stage);
    return cpu;
}

HOT_INLINE void warm(const struct simulation *simulation, struct warming *warming,
                     const struct timed_block *block, const access_t *accesses)
{
    const struct access_use *uses = block_uses(simulation, block);
    uint64_t space = space_base(simulation->thread->space->number);
    warming_use(warming, USE_FETCH, block->pc, space + block->pc, block->code_bytes);
    for (uint32_t site = 0; site < block->access_count; site++)
        if (likely(access_address(accesses[site])))
            warming_use(warming, uses[site].use, block->pc + uses[site].last_byte,
                        space + access_address(accesses[site]), access_bytes(accesses[site]));
}

HOT_INLINE void skip(struct simulation *simulation, const struct timed_block *block,
                     const access_t *accesses, uint64_t next_pc, uint32_t instructions,
                     bool is_counted)
{
    enum stage stage = stage_of(simulation->thread);
    struct schedule *schedule = &simulation->thread->schedule;
    if (unlikely(block->runs <= NEW_BLOCK_RUNS))
        schedule->training_blocks = FOLLOWING_BLOCKS;
    bool trains = stage != STAGE_FAR || schedule->training_blocks;
    schedule->training_blocks -= schedule->training_blocks > 0;
    for (size_t i = 0; i < simulation->count; i++) {
        struct cpu *cpu = warming_cpu(simulation, i, stage);
        warm(simulation, cpu->warming, block, accesses);
        const struct bound_block *bound = block->machines[i].bound;
        if (trains && bound->branch != BRANCH_NONE && instructions == block->instruction_count)
            core_train(cpu->core, bound, next_pc);
        move_clock(simulation, i, cpu, instructions, is_counted);
    }
}

void skip_block(struct simulation *simulation, struct timed_block *block, const access_t *accesses,
                uint64_t next_pc, uint32_t instructions)
{
    skip(simulation, block, accesses, next_pc, instructions, simulation->thread->is_counted);
}

void skip_transfer(struct simulation *simulation, access_t access, bool is_store)
{
    const struct thread *thread = simulation->thread;
    for (size_t i = 0; i < simulation->count; i++) {
        struct cpu *cpu = warming_cpu(simulation, i, stage_of(thread));
        if (access_address(access))
            warming_use(cpu->warming, is_store ? USE_STORE : USE_LOAD, 0,
                        space_base(thread->space->number) + access_address(access),
                        access_bytes(access));
        move_clock(simulation, i, cpu, 1, thread->is_counted);
    }
}

void skip_or_run(struct simulation *simulation, struct timed_block *block, const access_t *accesses,
                 uint64_t next_pc)
{
    struct thread *thread = simulation->thread;
    struct schedule *schedule = &thread->schedule;
    if (unlikely(!schedule->is_skipping || schedule->left <= 0 || !thread->is_counted ||
                 block->has_marker || (simulation->region.has_started && !block->is_current))) {
        careful_run(simulation, block, accesses, next_pc, block->instruction_count);
        return;
    }
    block->runs++;
    simulation->instructions += block->instruction_count;
    simulation->latest = block;
    schedule->left -= block->instruction_count;
    skip(simulation, block, accesses, next_pc, block->instruction_count, true);
}

struct sprint sprint_begin(struct simulation *simulation)
{
    const struct thread *thread = simulation->thread;
    const struct schedule *schedule = &thread->schedule;
    const struct cpu *cpu = simulation->instances[0].cpu;
    if (schedule->stage != STAGE_FAR || schedule->training_blocks || !schedule->is_skipping ||
        !thread->is_counted || simulation->instructions >= simulation->quick_until ||
        simulation->count > 1 || cpu->siblings || cpu->warming_stage != STAGE_FAR)
        return (struct sprint){0};
    int64_t left =
        MIN(schedule->left,
            (int64_t)min_u64(simulation->quick_until - simulation->instructions, INT32_MAX));
    return (struct sprint){simulation,
                           cpu->warming,
                           NULL,
                           space_base(thread->space->number),
                           left,
                           left,
                           simulation->region.has_started};
}

HOT_INLINE void settle(struct simulation *simulation, struct timed_block *latest, uint64_t steps)
{
    simulation->latest = latest;
    simulation->instructions += steps;
    simulation->thread->schedule.left -= (int64_t)steps;
    move_clock(simulation, 0, simulation->instances[0].cpu, steps, true);
}

void sprint_settle(struct simulation *simulation, struct timed_block *latest, uint64_t steps)
{
    settle(simulation, latest, steps);
}

void sprint_stumble(struct simulation *simulation, uint64_t steps, struct timed_block *block,
                    const access_t *accesses)
{
    settle(simulation, block, steps);
    warm(simulation, simulation->instances[0].cpu->warming, block, accesses);
    settle(simulation, block, block->instruction_count);
}
