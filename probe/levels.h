/* levels.h: the memory hierarchy, as its curves show it. These functions measure nothing, so they
 * can be replayed. */
#pragma once

#include "infer.h"

enum { MOST_LEVELS = 8 };

struct level_rule {
    double l1d_bytes;
    bool is_exact; /* the machine is quiet and has huge pages, so even a small step is a cache's */
    double memory_cycles; /* otherwise, a level this slow is DRAM, and later steps are page walks */
};

/* The plateaus beyond the L1D in a curve of latency by footprint. Returns how many. */
size_t infer_levels(const struct curve *curve, struct level_rule rule,
                    struct plateau levels[MOST_LEVELS]);

/* Puts a third level between two, if the sparse curve has a plateau well clear of both. Its range
 * is where the dense curve passes it. Returns how many levels there are. */
size_t infer_hidden_level(const struct curve *dense, const struct curve *sparse,
                          struct plateau levels[3]);

struct cache_edge {
    const char *doubt;
    struct knee foot;   /* where misses begin */
    bool is_sharp;      /* every set overflows at once, so the foot is the capacity */
    double middle, top; /* bytes at which two loads in five miss, and three in four */
};

/* The time above which a level's loads have begun to miss. */
double edge_limit(struct plateau level, struct plateau next, bool is_quiet);

struct cache_edge infer_edge(const struct curve *curve, struct plateau level, struct plateau next,
                             bool is_quiet);

/* The first x whose time is above `limit`, if the point before it is clearly below; else NAN. */
double infer_first_above(const struct curve *curve, double floor, double limit);

/* The first x at which the time has fallen back from its peak to about `floor`; else NAN. */
double infer_fall(const struct curve *curve, double floor);

/* The curve's value at any x: on a line between its points, and level beyond its ends. */
double curve_between(const struct curve *curve, double x);

struct distance {
    double ns, low, high;
};

struct distances {
    struct distance near, far; /* `far` is NAN unless a clear gap parts the pairs */
    size_t cluster; /* how many of the first cores are near the first, if no later one is; or 0 */
};

/* From a square matrix of times between cores. */
struct distances infer_distances(const struct matrix *matrix);
