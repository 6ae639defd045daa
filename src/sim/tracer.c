#include "sim/tracer.h"

#include "base/arith.h"

#include <string.h>

HOT_INLINE void charge(struct tracer *tracer, uint32_t instruction, unsigned metric,
                       uint64_t amount)
{
    if (!amount)
        return;
    tally_add(&tracer->tallies[instruction], metric, amount);
    if (tracer->stack)
        stack_charge(tracer->stack, tracer->machine, metric, amount);
}

static void charge_events(struct tracer *tracer)
{
    uint64_t events[OP_EVENT_COUNT];
    core_read_events(tracer->core, events);
    if (memcmp(events, tracer->events, sizeof events) == 0)
        return;
    if (events[OP_PAGE_FAULTS] != tracer->events[OP_PAGE_FAULTS])
        tracer->last_faulted = tracer->instruction;
    for (unsigned event = 0; event < OP_EVENT_COUNT; event++) {
        charge(tracer, tracer->instruction, METRIC_FIRST_EVENT + event,
               events[event] - tracer->events[event]);
        tracer->events[event] = events[event];
    }
}

/* A micro-op retires two cycles after its dispatch at best, and one after its predecessor without
 * any stall. */
static void charge_cycles(struct tracer *tracer, const struct op_times *times)
{
    if (times->retire <= tracer->cycle)
        return;
    uint64_t cycles = times->retire - tracer->cycle;
    uint64_t unhindered = max_u64(tracer->cycle, times->dispatch + 2);
    uint64_t waited = max_u64(times->complete, unhindered) - unhindered;
    uint64_t empty = min_u64(max_u64(unhindered - tracer->cycle, 1) - 1, cycles - waited);
    charge(tracer, tracer->instruction, times->cause, waited);
    charge(tracer, tracer->instruction, times->dispatch_cause, empty);
    charge(tracer, tracer->instruction, CAUSE_RETIRING, cycles - waited - empty);
    tracer->cycle = times->retire;
}

static void see_op(void *context, const struct op *op, const struct op_times *times)
{
    struct tracer *tracer = context;
    const struct block *block = tracer->block;
    while (tracer->instruction + 1 < block->instruction_count &&
           block->instructions[tracer->instruction + 1].offset <= op->last_byte)
        tracer->instruction++;
    charge_cycles(tracer, times);
    if (tracer->log)
        pipeline_log_op(tracer->log, tracer->instruction, op, times);
    if (!tracer->stack)
        return;
    bool is_access = op->action == ACTION_LOAD || op->action == ACTION_STORE;
    if (is_access && tracer->accesses[op->access])
        charge(tracer, tracer->instruction, METRIC_L1_BYTES,
               op->piece_bytes ? op->piece_bytes : access_bytes(tracer->accesses[op->access]));
    if (is_access || op->action == ACTION_PREFETCH || op->window_slots || !tracer->has_begun)
        charge_events(tracer);
    tracer->has_begun = true;
}

void tracer_begin(struct tracer *tracer)
{
    tracer->last_faulted = tracer->block->instruction_count - 1;
    if (tracer->stack)
        core_read_events(tracer->core, tracer->events);
    core_watch(tracer->core, see_op, tracer);
}

void tracer_end(struct tracer *tracer, uint64_t kernel_cycles)
{
    core_watch(tracer->core, NULL, NULL);
    if (!tracer->stack)
        return;
    charge_events(tracer);
    charge(tracer, tracer->last_faulted, METRIC_KERNEL, kernel_cycles);
}
