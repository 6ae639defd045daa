/* champsim.h: reading and writing ChampSim's traces, raw or compressed with gzip or xz. */
#pragma once

#include "sim/journal.h"
#include "source/job.h"

/* Times the trace on each of the job's machines. A cut or corrupt one fails, with its offset. */
struct results *champsim_replay(const char *path, const struct job *job, GError **error);

/* Writes `max` instructions, or all if that is 0, after the first `skip`. The name's ending chooses
 * the compression. */
struct journal *champsim_writer_new(const char *path, uint64_t skip, uint64_t max, GError **error);

/* Frees the writer. The file appears, whole, only if `results` is not NULL and this succeeds; they
 * gain its warnings. */
bool champsim_writer_finish(struct journal *writer, struct results *results, GError **error);
