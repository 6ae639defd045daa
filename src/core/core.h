/* core.h: an out-of-order core, timed in one pass.
 *
 * Each micro-op is visited once, in program order, and given four cycles:
 *   dispatch  the first with a free slot, fetched bytes, and room in every structure it needs;
 *   issue     the first after that with its sources ready and a pipe free;
 *   complete  issue plus latency: a dependent micro-op can issue in this cycle;
 *   retire    no earlier than complete, in order. Its entries are free in the next cycle.
 * Wrong paths are not run, and caches change in program order.
 */
#pragma once

#include "core/binding.h"
#include "core/counts.h"

struct core;
struct memory;

/* The only core of a chip of its own. The machine must outlive it. */
struct core *core_new(const struct machine *machine);

/* One hardware thread of the core that has this memory. */
struct core *core_new_on(struct memory *memory);
void core_free(struct core *core);

struct core_progress {
    uint64_t cycle;        /* in which the latest micro-op retired */
    uint32_t page_faults;  /* so far; it wraps */
    uint32_t flush_cycles; /* after that, in which a mispredict leaves nothing to retire */
};

/* Runs a block with one address for each of its accesses. A block at address 0 is not fetched. */
struct core_progress core_run(struct core *core, const struct bound_block *block,
                              const access_t *accesses, uint64_t next_pc);

/* One micro-op's passage, for diagrams. */
struct op_times {
    uint64_t fetch;    /* when fetch had it ready to dispatch */
    uint64_t dispatch; /* on an in-order core, its last cycle before issue */
    uint64_t ready;    /* when its sources were */
    uint64_t issue;    /* the same as dispatch if it needs no pipe */
    uint64_t complete; /* when its result was written */
    uint64_t retire;
    pipe_mask pipe;                /* the one that it took, or 0 */
    uint32_t pipe_cycles;          /* for how long */
    uint8_t cause, dispatch_cause; /* enum cause: what held back its completion, and its dispatch */
};

/* As core_run, and fills in one `times` for each of the block's ops. */
struct core_progress core_observe(struct core *core, const struct bound_block *block,
                                  const access_t *accesses, uint64_t next_pc,
                                  struct op_times *times);

typedef void op_watcher(void *context, const struct op *op, const struct op_times *times);

/* `watcher` sees each micro-op from now on, or none if it is NULL. No cycle count changes. */
void core_watch(struct core *core, op_watcher *watcher, void *context);

struct memory *core_memory(struct core *core);

/* Drains the pipeline, and goes on no earlier than `cycle` in the address space at `space`. The
 * cycles skipped are not counted. Returns when it goes on. */
uint64_t core_resume(struct core *core, uint64_t cycle, uint64_t space);

uint64_t core_space(const struct core *core);

/* Nothing more is fetched before `cycle`, for want of another core's store. */
void core_wait(struct core *core, uint64_t cycle);

/* Call when pages have moved. */
void core_forget_fetch(struct core *core);

/* The second fills in only the counts of the core's memory, which siblings have in common. */
void core_read_counts(const struct core *core, struct core_counts *counts);
void core_read_memory_counts(const struct core *core, struct core_counts *counts);
void core_read_events(const struct core *core, uint64_t events[OP_EVENT_COUNT]);

/* The stalls so far are not to be shared out with those that follow. */
void core_end_stretch(struct core *core);
