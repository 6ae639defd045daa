/* layout.h: the twin's pipes and schedulers.
 *
 * It starts as the base's, whose pipes it keeps under their names and numbers, and departs from it
 * only as far as the measured rates, sharing and scheduler sizes demand.
 */
#pragma once

#include "twin/values.h"

struct layout {
    uint32_t pipe_count, base_pipe_count;
    pipe_mask pipes[CLASS_COUNT];
    uint32_t like[MACHINE_MAX_PIPES]; /* for an added pipe, one of the base's that it resembles */
};

/* `counts` says how many pipes each class is to have; it may get fewer if there are too many. */
struct layout layout_fit(const struct twin *twin, const uint32_t counts[CLASS_COUNT]);

/* Puts `key`, as the base's if `pipes` are `base_pipes`. */
void layout_put_pipes(struct twin *twin, const struct layout *layout, const char *key,
                      pipe_mask pipes, pipe_mask base_pipes);

void layout_put_schedulers(struct twin *twin, const struct layout *layout);

static inline uint32_t pipe_count(pipe_mask pipes)
{
    return (uint32_t)__builtin_popcount(pipes);
}

static inline pipe_mask first_pipes(uint32_t count)
{
    return (pipe_mask)((UINT64_C(1) << count) - 1);
}
