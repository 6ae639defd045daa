/* team.h: threads that each keep to one CPU, and start their work together. */
#pragma once

#include "probe.h"

#include <stdatomic.h>

#define ONE_CPU "it needs a second CPU"
#define NO_THREADS "threads could not be started on the other CPUs"

struct team {
    size_t size;
    void *context;
    void (*work)(struct team *team, size_t member);
    _Alignas(256) atomic_size_t arrivals;
};

/* The caller is member 0, and goes back to its own CPU afterwards. Returns false, with no work
 * done, unless every thread could be started and pinned. */
bool team_run(const struct probe *probe, const int *cpus, size_t size,
              void (*work)(struct team *team, size_t member), void *context);

/* Spins until every member has called it for the `meeting`th time, counting from 1. */
void team_meet(struct team *team, size_t meeting);

/* One allowed CPU of each core, starting with the probe's own. Returns how many. */
size_t team_cores(const struct probe *probe, int *cpus);

/* An allowed CPU that the kernel says shares the probe's core, or -1. */
int team_sibling(const struct probe *probe);
