/* slurm.h: runs numbered tasks as Slurm job arrays, until each has left its result. */
#pragma once

#include "base/error.h"

#include <stdint.h>

struct slurm_batch {
    const char *name;
    const char *folder;   /* exists, and every node sees it; the scripts and logs go there */
    char *const *command; /* a task's; its number is added as the last argument */
    char *const *options; /* further arguments for sbatch; or NULL */
    const uint32_t *tasks;
    size_t task_count;
    unsigned retries; /* for each task that ends without a result */

    /* Whether the task has left its result, be that a figure or a failure of its own. */
    bool (*is_done)(void *context, uint32_t task);
    void (*on_progress)(void *context, size_t done);
    void (*on_lost)(void *context, uint32_t task, const char *reason); /* after its last retry */
    void *context;
};

/* Fails if slurm_run would, for want of a command or over one of these options. It runs none. */
bool slurm_check(char *const *options, GError **error);

/* Fails if Slurm refuses the batch or is absent, or on an interrupt, which cancels the jobs. */
bool slurm_run(const struct slurm_batch *batch, GError **error);
