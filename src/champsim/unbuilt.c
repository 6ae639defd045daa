#include "champsim/champsim.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

struct results *champsim_replay(const char *path, const struct job *job, GError **error)
{
    (void)fail(error, "not built yet");
    return 0;
}

struct journal *champsim_writer_new(const char *path, uint64_t skip, uint64_t max, GError **error)
{
    (void)fail(error, "not built yet");
    return 0;
}

bool champsim_writer_finish(struct journal *writer, struct results *results, GError **error)
{
    (void)fail(error, "not built yet");
    return 0;
}
