/* slurm_client.h: sbatch, squeue and scancel, which every cluster has; accounting is not needed.
 *
 * No shell comes between, so every argument reaches Slurm as text.
 */
#pragma once

#include "base/error.h"

#include <stdint.h>

struct slurm_client {
    char **environment;
    GPtrArray *options; /* the user's, for sbatch */
    unsigned throttle;  /* the N of their --array=%N; or 0 */
};

/* Fails if a command is absent, or an option would keep an array from being followed. */
bool slurm_client_init(struct slurm_client *client, char *const *options, GError **error);
void slurm_client_clear(struct slurm_client *client);

enum slurm_answer {
    SLURM_ACCEPTED,
    SLURM_TOO_WIDE,   /* for MaxArraySize or max_array_tasks */
    SLURM_TOO_MANY,   /* for a limit on the jobs in the queue */
    SLURM_UNANSWERED, /* it may have been accepted all the same */
    SLURM_REFUSED,
};

/* `indices` is as for --array. Sets `job` if it was accepted, and the error if not. */
enum slurm_answer slurm_submit(const struct slurm_client *client, const char *name,
                               const char *script, const char *indices, uint32_t *job,
                               GError **error);

enum slurm_phase {
    SLURM_PENDING,
    SLURM_RUNNING,
    SLURM_ENDING,
    SLURM_STUCK, /* held after a failure, until somebody releases it */
    SLURM_COMPLETED,
    SLURM_FAILED,
    SLURM_ABSENT,
};

struct slurm_row {
    uint32_t job, index;
    enum slurm_phase phase;
    const char *state, *reason, *command; /* interned */
};

/* The tasks of all the user's arrays, including those that ended in the last minutes. */
GArray *slurm_list(const struct slurm_client *client, GError **error);

/* `arguments` are scancel's. */
bool slurm_cancel(const struct slurm_client *client, const GPtrArray *arguments, GError **error);
