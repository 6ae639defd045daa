/* conductor.h: the loop that times a run's threads in order, from their start to their end. */
#pragma once

#include "source/job.h"
#include "source/run.h"

struct run *conductor_new(struct stream *stream, struct machine *const *machines, size_t count,
                          struct simulation_options options);
void conductor_free(struct run *run);

/* The process `pid` is starting QEMU on this feed. */
void conductor_add_command(struct run *run, int32_t pid, uint32_t feed);

struct ending {
    bool has_orphans;   /* processes outlived the commands, and are still running */
    bool left_emulator; /* one ran a program that QEMU cannot */
};

/* Returns when the commands have ended, and what they started has had a moment to; or when
 * run->error is set. No thread is left in the simulation. */
struct ending conductor_run(struct run *run, const struct job *job);
