/* compare.h: two runs, machine by machine, and whether the new one is slower than a limit allows.
 */
#pragma once

#include "compare/moves.h"

enum { COMPARISON_FORMAT_VERSION = 1 };

struct gate {
    double limit;        /* the fraction by which the metric may grow; NAN for any */
    enum measure metric; /* MEASURE_COUNT to choose one for each machine */
};

/* Parses "2%", "2" or "2.5 %". */
bool gate_parse_limit(const char *text, double *limit, GError **error);

struct pairing {
    const struct saved_machine *machines[SIDE_COUNT];
    enum measure metric;
    const char *reason;         /* for that metric */
    bool is_above;              /* by more than sampling could explain */
    bool is_uncertain;          /* the limit lies within the change's interval */
    GArray *causes, *functions; /* of struct move */
};

/* It points into the runs, which must outlive it. */
struct comparison {
    const struct saved_run *runs[SIDE_COUNT];
    double limit;
    bool is_above;    /* on any machine */
    GArray *pairings; /* of struct pairing, in the new run's order; never empty */
    GPtrArray *warnings;
};

/* With a limit, it refuses runs that could pass for having done less work: one that was killed or
 * counted nothing, or two that exited differently. */
struct comparison *comparison_new(const struct saved_run *old_run, const struct saved_run *new_run,
                                  struct gate gate, GError **error);
void comparison_free(struct comparison *comparison);
typedef struct comparison comparison_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(comparison_t, comparison_free)

/* The new figure over the old, less 1; INFINITY for growth from nothing. */
double pairing_change(const struct pairing *pairing, enum measure metric);

/* Half the 95% interval of that change, if a run was sampled; else 0. */
double pairing_margin(const struct pairing *pairing, enum measure metric);

/* The move's part of the change in all cycles; NAN if there is no such change. */
double pairing_share(const struct pairing *pairing, const struct move *move);

#define comparison_warn(comparison, ...) \
    g_ptr_array_add((comparison)->warnings, g_strdup_printf(__VA_ARGS__))
