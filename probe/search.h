/* search.h: finding a knee with few points, by measuring more where inference says that it is. */
#pragma once

#include "infer.h"
#include "probe.h"

struct search {
    reading *read;
    void *context;
    struct step_rule rule; /* `from` and `to` are the least and the most that `read` takes */
    long grain;            /* every x is a multiple of this; 0 for 1 */
    double precision;      /* it stops when the knee is known to this fraction; 0 for one grain */
};

/* Climbs until a step appears, narrows it down, then measures its sides again. */
struct knee search_step(struct probe *probe, struct search search, struct curve *curve);

/* The same, afresh and on each of its haunts in turn, until two searches agree. The curve is the
 * last one's, and the interval covers them all. */
struct knee search_step_twice(struct probe *probe, struct search search, struct curve *curve);

/* Narrows down where the curve leaves `plateau` by more than `tolerance`. Uses all of `search`
 * but its rule. */
struct knee search_plateau_end(struct probe *probe, struct search search, struct plateau plateau,
                               double tolerance, struct curve *curve);

/* Settles a capacity at the knee's last fast point plus `correction`, or says why not. */
void finding_from_knee(struct finding *finding, const struct curve *curve, struct knee knee,
                       double correction);
