/* job.h: what is to be timed, and how. Each source of instructions takes one, and gives results. */
#pragma once

#include "sim/simulation.h"

/* Called a few times a second. */
typedef void progress_callback(uint64_t instructions, double simulated_seconds,
                               double host_seconds);

struct job {
    char *const *command;            /* to execute; a replay has none */
    struct machine *const *machines; /* the first chooses QEMU's CPU and drives the clock */
    size_t machine_count;
    struct simulation_options options;
    uint32_t copies; /* if not 0, so many run at once, and then one alone to compare with */
    progress_callback *on_progress; /* or NULL */
    bool quits_when_full; /* the commands are killed once the region has all its instructions */
};
