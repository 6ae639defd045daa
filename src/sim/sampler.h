/* sampler.h: the state behind sampling.h, and what careful.c and accounts.c call while it is on. */
#pragma once

#include "sim/simulation.h"

enum stage {
    STAGE_LEAD_IN,
    STAGE_WINDOW,
    STAGE_WAITING, /* timed, until the other threads' windows have ended */
    STAGE_FAR,     /* the gap begins: what lies below the first-level caches and TLBs is warmed */
    STAGE_NEAR,    /* and those too, and the branch predictors */
};

enum { RATE_SHIFT = 16 }; /* a rate is cycles a step, with so many bits of fraction */

/* Predictors learn most from new code, so that trains them at any stage, with the blocks that
 * follow it. */
enum { NEW_BLOCK_RUNS = 1024, FOLLOWING_BLOCKS = 32 };

/* A timed block has one for each of its accesses, after its machines. */
struct access_use {
    uint16_t last_byte; /* of its instruction, from the block's start */
    uint8_t use;        /* enum use */
};

/* One thread's. Only its steps in the region move it on. */
struct schedule {
    enum stage stage;
    int64_t left;       /* steps of the stage */
    uint64_t end, from; /* all of its steps when none is left; and when the stage or gap began */
    uint64_t gap;       /* as planned */
    uint64_t skipped;   /* steps since its latest window */
    uint64_t weight;    /* of the code that is timed now, less one */
    uint32_t windows, pooled_windows;
    uint32_t training_blocks; /* that are still to follow new code into the predictors */
    uint64_t pooled_steps, held_steps;
    bool is_skipping;                     /* its latest block */
    uint64_t outside_steps, absent_steps; /* not in the region: in all, and since it last was */
    uint64_t measured_outside_steps;      /* towards the next outside_rate */
};

/* One thread's, on one machine. */
struct estimate {
    uint64_t rate, outside_rate, fraction;
    uint64_t skipped_cycles, outside_cycles; /* in this gap; and towards the next outside_rate */
    double latest_rate, latest_change;       /* of one window alone, and from the one before */
    struct core_counts opened;               /* the reading when the window began */
    struct core_counts held, pooled;         /* the windows that give the rate, and that will */
};

/* What one machine's gaps add to the doubt about its cycles. */
struct doubt {
    double variance, squared_variances, squared_steps;
    double skipped_cycles, skipped_lines; /* the second are those that other cores supplied */
};

struct sampler {
    uint64_t random;
    uint64_t windows, skipped_steps, skipped_transfers, skipped_outside_steps;
    struct doubt doubts[SIMULATION_MAX_MACHINES];
};

struct thread;

static inline bool schedule_is_in_gap(const struct schedule *schedule)
{
    return schedule->stage >= STAGE_FAR;
}

/* As they are used: the first once a run has had so many steps. */
uint64_t sampler_period(const struct simulation *simulation, uint64_t steps);
uint64_t sampler_window(const struct sampling_options *options);

/* Call before the entered thread's next steps are paid for or paced. */
void sampler_advance(struct simulation *simulation);

/* Takes its next steps, which are not skimmed, and sets is_skipping. */
void sampler_take(struct simulation *simulation, uint32_t steps);

/* They were timed outside the region, and took this long on each machine. */
void sampler_see_outside(struct simulation *simulation, uint32_t steps, const uint64_t *cycles);

void sampler_end_thread(struct simulation *simulation, struct thread *thread);

/* Nothing has been counted. */
void sampler_discard(struct simulation *simulation);
