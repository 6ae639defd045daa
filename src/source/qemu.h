/* qemu.h: runs a command under QEMU, and times it on each machine. */
#pragma once

#include "source/conductor.h"

struct qemu_job {
    char *const *command;
    struct machine *const
        *machines; /* the first chooses QEMU's CPU and drives the program's clock */
    size_t machine_count;
    struct simulation_options options;
    uint32_t copies; /* if not 0, so many run at once, and then one alone to compare with */
    progress_callback *on_progress;
    bool quits_when_full; /* the commands are killed once the region has all its instructions */
};

/* Fails only if the program never started or was refused; however it ends, there are results. */
struct results *qemu_run(const struct qemu_job *job, GError **error);
