/* sweep.h: a study's points, and what became of each.
 *
 * A design is one machine with all its settings, and a point is one workload on one design. The
 * points are in the order of their rows: by workload, machine, group, and then each varied key.
 */
#pragma once

#include "base/document.h"
#include "sweep/outcome.h"
#include "sweep/study.h"

enum { SWEEP_FORMAT_VERSION = 1 };

struct design {
    const struct variant *machine, *group; /* the group may be NULL */
    const char **values;                   /* one for each variation */
    char **overrides;
    char *digest;
    char *views[2]; /* trace_guest_view, without and with SMT */
    char *error;    /* why there is no such machine; the digest and views are then NULL */
};

/* Where a workload's instructions come from, on all the designs that look alike to it. */
struct supply {
    const struct workload *workload;
    const struct design *design; /* the one that it is surveyed on */
    const char *view;
    const struct supply *first; /* of the workload's supplies */

    char *reason; /* for executing it at each point; NULL if it is replayed */
    char *trace;
    char *digest;    /* of all that the workload brings to a result */
    json_t *inputs;  /* see inputs.h; NULL if they are unknown */
    json_t *figures; /* of `design`, if its survey gave them */
    char *error;
    bool is_recalled; /* its survey is an earlier sweep's */
};

/* Clears what follows `first`. */
void supply_forget(struct supply *supply);

struct point {
    const struct workload *workload;
    const struct design *design;
    struct supply *supply; /* NULL if the design is invalid */
    char *key;             /* the content hash that it is kept under */
    json_t *figures;       /* the totals of `cputwin run --json`; or NULL, and then: */
    char *error;
    bool is_reused;
    const struct outcome *outcome; /* once it is ranked; a workload's lie side by side */
};

struct sweep {
    const struct study *study;
    struct design *designs;
    size_t design_count;
    struct point *points;
    size_t point_count;
    GPtrArray *supplies;
    GPtrArray *warnings;
    struct outcome *outcomes; /* one for each point */
    struct outcome *means;    /* for each design, over the workloads; NULL if there is only one */
};

/* Fails if no design is valid. The study must be finished, and outlive it. */
struct sweep *sweep_new(const struct study *study, GError **error);
void sweep_free(struct sweep *sweep);
typedef struct sweep sweep_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sweep_t, sweep_free)

/* A sentence that is already there is dropped. */
void sweep_warn(struct sweep *sweep, const char *format, ...) G_GNUC_PRINTF(2, 3);

struct sweep_counts {
    size_t finished, reused, failed; /* the reused are among the finished */
};

struct sweep_counts sweep_count(const struct sweep *sweep);

/* The design_count points of a workload. */
static inline const struct point *sweep_points_of(const struct sweep *sweep, size_t workload)
{
    return sweep->points + workload * sweep->design_count;
}

/* Gives the points their outcomes, once all have run. */
void sweep_rank(struct sweep *sweep);

/* NAN if it is missing. `name` is dotted, as in "energy.joules". */
double point_figure(const struct point *point, const char *name);
