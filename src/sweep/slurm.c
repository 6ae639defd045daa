#include "sweep/slurm.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

bool slurm_run(const struct slurm_batch *batch, GError **error)
{
    (void)fail(error, "not built yet");
    return 0;
}
