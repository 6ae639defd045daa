/* tracer.h: watches one run of a block on one core, and charges each of its instructions. */
#pragma once

#include "core/core.h"
#include "profile/stacks.h"
#include "sim/pipeline_log.h"

struct tracer {
    struct core *core;
    const struct block *block;
    const access_t *accesses;
    struct tally **tallies;   /* the block's, on this machine */
    struct stack *stack;      /* NULL unless the profile is exact; else events are counted too */
    struct pipeline_log *log; /* may be NULL */
    size_t machine;
    uint64_t cycle;        /* up to which the thread has been charged */
    uint32_t instruction;  /* the first that a micro-op can belong to */
    uint32_t last_faulted; /* the instruction */
    bool has_begun;
    uint64_t events[OP_EVENT_COUNT];
};

void tracer_begin(struct tracer *tracer);

/* `kernel_cycles` are those of the run's page faults. */
void tracer_end(struct tracer *tracer, uint64_t kernel_cycles);
