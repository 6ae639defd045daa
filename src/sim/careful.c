/* careful.c: runs a block when more is wanted than its time: regions, stacks and attribution. */
#include "memory/memory.h"
#include "sim/census.h"
#include "sim/journal.h"
#include "sim/sharing.h"
#include "sim/skip.h"
#include "sim/tracer.h"

enum { MEAN_SAMPLE_BLOCKS = 256, MAX_TIMELINE_POINTS = 256 };

/* Something that the entered thread runs, on behalf of `block`. */
struct errand {
    struct timed_block *block;
    const access_t *accesses;
    uint64_t next_pc;
    uint32_t first_instruction;
    bool is_watched, is_logged;
};

static bool take_sample(struct simulation *simulation)
{
    if (simulation->plain_blocks >= 0)
        return simulation->options.is_exact;
    simulation->plain_blocks =
        (int64_t)(random_next(&simulation->random) % (2 * (uint64_t)MEAN_SAMPLE_BLOCKS));
    return true;
}

static void charge_stack(const struct simulation *simulation, size_t machine, unsigned metric,
                         uint64_t amount)
{
    if (simulation->thread->stack && simulation->thread->is_counted && amount)
        stack_charge(simulation->thread->stack, machine, metric, amount);
}

/* How many times more the code that is timed now counts in the profile: once for each time that it
 * would have fitted into the gap before its window. */
static uint64_t extra_weight(const struct simulation *simulation)
{
    return simulation->thread->is_counted ? simulation->thread->schedule.weight : 0;
}

/* Moves one run's tallies to the block's. The stack has had them once. */
static void weigh_tallies(const struct simulation *simulation, size_t machine,
                          struct timed_block *block, struct tally **once)
{
    struct tally **tallies = tallies_of(simulation, block, machine);
    for (uint32_t i = 0; i < block->instruction_count; i++) {
        if (!once[i])
            continue;
        struct costs costs = tally_costs(once[i]);
        g_free(once[i]);
        for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
            if (!costs.of[metric])
                continue;
            bool is_known = metric == METRIC_KERNEL || metric == METRIC_PAGE_FAULTS;
            uint64_t extra = is_known ? 0 : costs.of[metric] * extra_weight(simulation);
            tally_add(&tallies[i], metric, costs.of[metric] + extra);
            charge_stack(simulation, machine, metric, extra);
        }
    }
}

static void run_watched(struct simulation *simulation, size_t machine,
                        const struct bound_block *bound, const struct errand *errand)
{
    struct timed_block *block = errand->block;
    struct cost *payer = payer_of(simulation, block, machine);
    g_autofree struct tally **once =
        extra_weight(simulation) ? g_new0(struct tally *, block->instruction_count) : NULL;
    const struct cpu *cpu = simulation->instances[machine].cpu;
    struct tracer tracer = {
        .core = cpu->core,
        .block = block->block,
        .accesses = errand->accesses,
        .tallies = once ? once : tallies_of(simulation, block, machine),
        .stack = simulation->options.is_exact ? simulation->thread->stack : NULL,
        .log = errand->is_logged && !machine ? simulation->log : NULL,
        .machine = machine,
        .cycle = cpu->charged.cycle,
        .instruction = errand->first_instruction,
    };
    uint64_t kernel_cycles = payer->kernel_cycles;
    tracer_begin(&tracer);
    run_and_charge(simulation, machine, payer, bound, errand->accesses, errand->next_pc);
    tracer_end(&tracer, payer->kernel_cycles - kernel_cycles);
    if (once)
        weigh_tallies(simulation, machine, block, once);
}

static void run_on(struct simulation *simulation, size_t machine, const struct bound_block *bound,
                   const struct errand *errand)
{
    struct cost *payer = payer_of(simulation, errand->block, machine);
    uint64_t before = payer->user_cycles;
    if (simulation->instances[machine].cpu->warming)
        skip_end(simulation->instances[machine].cpu);
    if (errand->is_watched && machine < simulation->profiled_count)
        run_watched(simulation, machine, bound, errand);
    else
        run_and_charge(simulation, machine, payer, bound, errand->accesses, errand->next_pc);
    payer->user_cycles += (payer->user_cycles - before) * extra_weight(simulation);
}

/* `bounds` has the code for each machine. */
static void time_steps(struct simulation *simulation, const struct bound_block *const *bounds,
                       const struct errand *errand, uint32_t steps)
{
    uint64_t cycles[SIMULATION_MAX_MACHINES];
    for (size_t i = 0; i < simulation->count; i++) {
        struct cpu *cpu = simulation->instances[i].cpu;
        uint64_t before = cpu->charged.cycle - cpu->prepaid_cycles;
        run_on(simulation, i, bounds[i], errand);
        cycles[i] = cpu->charged.cycle - before;
        cpu->prepaid_cycles = 0;
    }
    if (simulation->options.sampling.is_on && !simulation->thread->is_counted)
        sampler_see_outside(simulation, steps, cycles);
}

/* Maps the pages that it touches, and moves the clock on. */
static void skim(struct simulation *simulation, size_t machine, uint64_t pc,
                 const access_t *accesses, uint32_t access_count, uint32_t instructions)
{
    struct cpu *cpu = simulation->instances[machine].cpu;
    if (cpu->warming)
        skip_end(cpu);
    struct memory *memory = core_memory(cpu->core);
    uint64_t space = core_space(cpu->core);
    uint64_t cycle = memory_touch(memory, space + pc, false, cpu->charged.cycle + instructions);
    for (uint32_t i = 0; i < access_count; i++)
        if (access_address(accesses[i]))
            cycle = memory_touch(memory, space + access_address(accesses[i]), false, cycle);
    uint32_t page_faults = (uint32_t)memory->mmu.page_faults - cpu->charged.page_faults;
    cpu->charged = (struct core_progress){core_resume(cpu->core, cycle, space),
                                          (uint32_t)memory->mmu.page_faults, 0};
    if (page_faults)
        account_charge(simulation, machine, &simulation->discarded, KERNEL_PAGE_FAULTS,
                       page_faults);
}

static void pay_flushes(struct simulation *simulation, bool may_pay)
{
    for (size_t i = 0; i < simulation->count; i++) {
        struct cpu *cpu = simulation->instances[i].cpu;
        cpu->prepaid_cycles = 0;
        if (!may_pay || !simulation->latest || !cpu->charged.flush_cycles)
            continue;
        struct cost *payer = payer_of(simulation, simulation->latest, i);
        cpu->prepaid_cycles = pay_flush(cpu, payer);
        uint64_t extra = cpu->prepaid_cycles * extra_weight(simulation);
        payer->user_cycles += extra;
        payer->flush_cycles += extra;
        charge_stack(simulation, i, CAUSE_MISPREDICT, cpu->prepaid_cycles + extra);
    }
}

static void identify(struct simulation *simulation, struct timed_block *block)
{
    if (!block->function)
        block->function = profile_find(simulation->profile, block->place, &block->is_entry);
}

static void follow_stack(struct simulation *simulation, struct timed_block *block)
{
    struct thread *thread = simulation->thread;
    if (thread->stack_programs != thread->space->programs)
        g_clear_pointer(&thread->stack, stack_free);
    if (!thread->stack)
        thread->stack = stack_new(simulation->stacks);
    thread->stack_programs = thread->space->programs;
    identify(simulation, block);
    stack_follow(thread->stack, block->block, block->place.offset, block->function,
                 block->is_entry);
}

static void count_run(struct simulation *simulation, struct timed_block *block,
                      uint32_t instructions)
{
    block->runs++;
    if (instructions < block->instruction_count && !block->missed)
        block->missed = g_new0(uint64_t, block->instruction_count);
    for (uint32_t i = instructions; i < block->instruction_count; i++)
        block->missed[i]++;
    if (!simulation->options.is_exact)
        return;
    tallies_of(simulation, block, 0); /* which lists its instructions, even if none is timed */
    stack_count_call(simulation->thread->stack);
    struct costs work = {0};
    for (uint32_t i = 0; i < instructions; i++)
        costs_add_work(&work, &block->block->instructions[i], 1);
    for (size_t i = 0; i < simulation->profiled_count; i++)
        for (unsigned metric = METRIC_INSTRUCTIONS; metric < METRIC_L1_BYTES; metric++)
            charge_stack(simulation, i, metric, work.of[metric]);
}

static void time_block(struct simulation *simulation, struct errand errand, uint32_t instructions)
{
    struct timed_block *block = errand.block;
    struct pipeline_log *log = simulation->log;
    const struct core *first = simulation->instances[0].cpu->core;
    uint64_t before[OP_EVENT_COUNT], after[OP_EVENT_COUNT];
    if (errand.is_logged) {
        identify(simulation, block);
        pipeline_log_block(log, simulation->thread->number, block->block, instructions,
                           block->function, profile_address(simulation->profile, block->place));
        core_read_events(first, before);
    }
    const struct bound_block *bounds[SIMULATION_MAX_MACHINES] = {0};
    bool is_cut = instructions < block->instruction_count;
    for (size_t i = 0; i < simulation->count; i++) {
        bounds[i] = bound_for(simulation, block, i);
        if (is_cut)
            bounds[i] = block_cut(bounds[i], block->block->instructions[instructions].offset);
    }
    time_steps(simulation, bounds, &errand, instructions);
    for (size_t i = 0; is_cut && i < simulation->count; i++)
        g_free((void *)bounds[i]);
    if (errand.is_logged) {
        core_read_events(first, after);
        pipeline_log_end_block(log, after[OP_MISPREDICTS] != before[OP_MISPREDICTS]);
    }
}

/* The points are evenly spaced in instructions; when there are too many, every other one goes. */
static void extend_timeline(struct simulation *simulation)
{
    uint64_t instructions = region_instructions(simulation);
    unsigned count = simulation->instances[0].timeline->len;
    if (instructions < (count + 1) * simulation->timeline_step)
        return;
    for (size_t i = 0; i < simulation->profiled_count; i++) {
        struct instance *instance = &simulation->instances[i];
        GArray *points = instance->timeline;
        struct timeline_point point = {instructions,
                                       region_cycles(simulation, i, instance->cpu->charged.cycle)};
        g_array_append_val(points, point);
        if (points->len < MAX_TIMELINE_POINTS)
            continue;
        for (size_t kept = 0; kept < MAX_TIMELINE_POINTS / 2; kept++)
            g_array_index(points, struct timeline_point, kept) =
                g_array_index(points, struct timeline_point, 2 * kept + 1);
        g_array_set_size(points, MAX_TIMELINE_POINTS / 2);
    }
    simulation->timeline_step <<= count + 1 == MAX_TIMELINE_POINTS;
}

static void discard_counts(struct simulation *simulation)
{
    profile_clear(simulation->profile);
    census_free(simulation->census);
    simulation->census = census_new();
    sharing_free(simulation->sharing);
    simulation->sharing = sharing_new(simulation->instances[0].machine->memory.line_size);
    if (simulation->stacks)
        stacks_clear_costs(simulation->stacks);
    if (simulation->log) {
        pipeline_log_free(simulation->log);
        simulation->log = pipeline_log_new(simulation->options.logged_instructions);
    }
    simulation->timeline_step = FIRST_TIMELINE_STEP;
    for (size_t i = 0; i < simulation->count; i++)
        g_array_set_size(simulation->instances[i].timeline, 0);
    accounts_discard(simulation);
}

/* Until when nothing but a marker can change the pace of a thread that is in the region. */
static uint64_t steady_until(const struct simulation *simulation)
{
    uint64_t max = simulation->options.region.max;
    if (simulation->stacks || simulation->options.journal || simulation->region.is_stopped)
        return 0;
    return max ? max + simulation->region.uncounted_instructions : UINT64_MAX;
}

void careful_run(struct simulation *simulation, struct timed_block *block, const access_t *accesses,
                 uint64_t next_pc, uint32_t instructions)
{
    struct thread *thread = simulation->thread;
    bool samples = simulation->options.sampling.is_on;
    struct journal *journal = simulation->options.journal;
    if (journal)
        journal->run(journal, thread->number, block, accesses, next_pc, instructions);
    block_refresh(simulation, block);
    if (samples)
        sampler_advance(simulation);
    pay_flushes(simulation,
                instructions == block->instruction_count && !schedule_is_in_gap(&thread->schedule));
    if (simulation->stacks)
        follow_stack(simulation, block);
    enum pace pace = thread->pace =
        simulation->region.is_limited ? region_pace(simulation) : PACE_COUNTED;
    simulation->instructions += instructions;
    simulation->latest = block;
    if (samples && pace != PACE_SKIMMED)
        sampler_take(simulation, instructions);
    struct errand errand = {block, accesses, next_pc, 0, false, false};
    if (pace == PACE_COUNTED) {
        count_run(simulation, block, instructions);
        errand.is_logged = simulation->log && pipeline_log_wants(simulation->log, thread->number);
        errand.is_watched = take_sample(simulation) || errand.is_logged;
    } else {
        simulation->region.uncounted_instructions += instructions;
        thread->uncounted_instructions += instructions;
    }
    if (pace == PACE_SKIMMED) {
        simulation->region.skimmed_instructions += instructions;
        for (size_t i = 0; i < simulation->count; i++)
            skim(simulation, i, block->pc, accesses, block->access_count, instructions);
    } else {
        if (thread->schedule.is_skipping)
            skip_block(simulation, block, accesses, next_pc, instructions);
        else
            time_block(simulation, errand, instructions);
        extend_timeline(simulation);
    }
    if (block->has_marker && instructions == block->instruction_count &&
        region_mark(simulation, block->block->marker))
        discard_counts(simulation);
    simulation->is_careful |= simulation->region.is_limited || samples;
    if (samples)
        simulation->quick_until = steady_until(simulation);
}

void simulation_run_part(struct simulation *simulation, struct timed_block *block,
                         const access_t *accesses, uint32_t instructions)
{
    careful_run(simulation, block, accesses, 0, instructions);
}

void simulation_transfer(struct simulation *simulation, access_t access, bool is_store)
{
    struct timed_block *block = simulation->latest;
    struct journal *journal = simulation->options.journal;
    if (!block)
        return;
    if (journal)
        journal->transfer(journal, simulation->thread->number, access, is_store);
    size_t width = (access_bytes(access) > 16) + (access_bytes(access) > 32);
    simulation->plain_blocks--;
    struct errand errand = {block,
                            &access,
                            0,
                            block->instruction_count - 1U,
                            simulation->thread->is_counted && take_sample(simulation),
                            false};
    const struct bound_block *bounds[SIMULATION_MAX_MACHINES] = {0};
    const struct thread *thread = simulation->thread;
    for (size_t i = 0; i < simulation->count; i++) {
        bounds[i] = simulation->instances[i].transfers[is_store][width];
        if (thread->pace == PACE_SKIMMED)
            skim(simulation, i, block->pc, &access, 1, 1);
    }
    if (thread->pace == PACE_SKIMMED)
        return;
    if (simulation->options.sampling.is_on) {
        sampler_advance(simulation);
        sampler_take(simulation, 1);
        simulation->sampler.skipped_transfers += thread->is_counted && thread->schedule.is_skipping;
    }
    if (thread->schedule.is_skipping)
        skip_transfer(simulation, access, is_store);
    else
        time_steps(simulation, bounds, &errand, 1);
}

void simulation_kernel(struct simulation *simulation, enum kernel_cost cost, uint64_t count)
{
    for (size_t i = 0; simulation->latest && i < simulation->count; i++)
        charge_stack(simulation, i, METRIC_KERNEL,
                     account_charge(simulation, i, payer_of(simulation, simulation->latest, i),
                                    cost, count));
}
