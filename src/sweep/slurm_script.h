/* slurm_script.h: the script of a job array, and its tasks' logs.
 *
 * Index i of an array is task `base` + i. The script's name holds the base and a digest of the
 * batch, so the queue alone says which arrays belong to a batch, whoever submitted them and however
 * that ended. The script opens the log itself, since sbatch would expand a % or \ in its path.
 */
#pragma once

#include "sweep/slurm.h"

/* Returns its path. */
char *slurm_script_write(const struct slurm_batch *batch, uint32_t base, GError **error);

struct slurm_script {
    uint32_t base;
    bool has_same_options;
};

/* Whether a job's command is a script of this batch. */
bool slurm_script_recognise(const struct slurm_batch *batch, const char *command,
                            struct slurm_script *script);

char *slurm_script_log(const struct slurm_batch *batch, uint32_t task);
