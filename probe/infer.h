/* infer.h: the knees of a curve. These functions measure nothing, so they can be replayed. */
#pragma once

#include "results.h"

/* Sorts `values`. NAN if there are none. */
double quantile(double *values, size_t count, double fraction);

struct step_rule {
    double from, to;  /* the part of the curve to look at; `to` is 0 for all the rest */
    double min_ratio; /* the least rise that counts, over the level before it */
    double fraction; /* how far up the rise the knee lies: 0.5 for a step, less for a ramp's foot */
    double limit;    /* if not 0, the knee is simply where the curve passes above this */
};

struct knee {
    const char *doubt;            /* why there is no knee, or NULL */
    bool is_flat;                 /* the doubt is that the curve never rose */
    double last_fast, first_slow; /* the two points around the knee */
    double low, high;             /* wider than those if points near it fall on the wrong side */
    double below, above;          /* the levels on either side */
};

/* The first rise that is steep and that lasts. A gentle slope is not one, nor is a spike. */
struct knee infer_step(const struct curve *curve, struct step_rule rule);

/* Where the points from `from` to `to` pass above `limit`. */
struct knee infer_crossing(const struct curve *curve, double from, double to, double limit);

/* For random visits to x things, where a cache of C misses 1 - C/x of them. It allows for a second
 * cache whose misses cost less. `above` is the cost of a miss, and C is a multiple of `grain`. */
struct knee infer_random_misses(const struct curve *curve, double grain, double min_cost);

struct plateau {
    double first, last; /* its x range */
    double next;        /* the first x beyond it, or NAN if the curve ends with it */
    double level;       /* its median */
};

/* Runs of at least three points, over at least half an octave, that stay within `tolerance` (a
 * fraction) of their level. Each is higher than the one before. Returns how many it wrote. */
size_t infer_plateaus(const struct curve *curve, double tolerance, struct plateau *plateaus,
                      size_t capacity);
