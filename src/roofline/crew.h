/* crew.h: some of the host's cores, each with memory of its own, that run one loop together.
 *
 * The kernel's word on the caches only chooses how much to read; every rate is timed.
 */
#pragma once

#include "base/error.h"
#include "probe/arena.h"
#include "roofline/loops.h"
#include "roofline/roofs.h"

struct member {
    int cpu;
    char *memory;
    size_t working_bytes[ROOF_COUNT]; /* 0 for a level that cannot be measured */
    size_t offset;                    /* where its next read of DRAM starts */
};

struct crew {
    uint32_t size;
    struct member *members;
    struct arena arena;
    bool has_level[ROOF_COUNT]; /* the kernel lists it, whether or not it can be measured */
    double offered_seconds, used_seconds; /* of processor time, over all samples */
};

/* One CPU of each core that the process may use, at most `most`, the fastest kind first. */
bool crew_init(struct crew *crew, uint32_t most, GError **error);
void crew_free(struct crew *crew);

/* Whether every member has a working set for the level. */
bool crew_can_read(const struct crew *crew, enum roof level);

/* One of the two loops. */
struct job {
    arithmetic_loop *compute;
    reading_loop *read;
    enum roof level;
};

/* Gives the operations or bytes a second of all members together. */
bool crew_sample(struct crew *crew, struct job job, double seconds, double *rate, GError **error);
