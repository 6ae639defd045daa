/* runner.h: gives each of a sweep's points its figures or its error.
 *
 * First each workload is surveyed, and recorded if it can be replayed (supply.c). That gives each
 * point its content hash. Those that the store lacks then run, on this host's cores or through
 * Slurm (cluster.c), and each is kept as soon as it ends.
 */
#pragma once

#include "sweep/sweep.h"

enum { RUNNER_SIGNAL_BASE = 128 };

/* `cputwin sweep` takes it, with the arguments of runner_run_planned. */
#define RUNNER_TASK_OPTION "--task"

struct runner_options {
    char *store;    /* an absolute path */
    char **outputs; /* the canonical paths of the files that the sweep will write */
    unsigned jobs;
    bool reruns;      /* what is kept is ignored, and replaced */
    bool takes_input; /* the workloads get this process's standard input */
    bool uses_slurm;
    char **sbatch_options;
    unsigned retries;
    /* Called from any thread, but never twice at once. */
    void (*on_progress)(const char *what, size_t done, size_t total);
};

/* Fails if the sweep as a whole cannot go on; after a signal, with 128 + its number as the code. */
bool runner_run(struct sweep *sweep, const struct runner_options *options, GError **error);

/* Runs one task of the plan that a sweep wrote for Slurm. Fails if it leaves no result. */
bool runner_run_planned(const char *plan_path, const char *number, GError **error);
