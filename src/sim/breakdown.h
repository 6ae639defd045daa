/* breakdown.h: figures that follow from a machine's counts: the top-down tree, the caches' rates,
 * and a place on the roofline. A rate with nothing to divide by is NAN. */
#pragma once

#include "sim/results.h"

/* A node's children follow it, and their shares of all dispatch slots sum to its own. */
struct tree_row {
    unsigned depth;
    const char *key, *label;
    double share;
};

/* New arrays of struct tree_row. The second is flat, and cuts the back end's stalls another way:
 * by the structure that was full. */
GArray *breakdown_tree(const struct machine_result *machine);
GArray *breakdown_full(const struct machine_result *machine);

extern const char *const structure_keys[STRUCTURE_COUNT], *const structure_labels[STRUCTURE_COUNT];
extern const char *const miss_kind_names[MISS_KIND_COUNT];

struct cache_rates {
    double local, global; /* of misses; the second is the product of the local ones down to here */
    double accuracy;      /* the share of prefetched lines that were used */
    double coverage;      /* the share of would-be misses that those removed */
};

struct cache_rates breakdown_cache(const struct core_counts *counts, enum structure cache);

/* Of a data access, in cycles: from the miss rates and latencies, and as it was simulated, with
 * queues, TLB misses and late prefetches. */
double breakdown_access_cycles(const struct machine_result *machine);
double breakdown_loaded_access_cycles(const struct machine_result *machine);

extern const char *const roof_keys[ROOF_COUNT], *const roof_labels[ROOF_COUNT];

struct roof_point {
    double gflops;
    uint64_t bytes[ROOF_COUNT];
    double intensity[ROOF_COUNT]; /* flops a byte; INFINITY where no byte moved */
    enum precision precision;     /* of most of its flops */
    enum roof roof;               /* the lowest above it; ROOF_COUNT for that of arithmetic */
    double roof_gflops;
};

/* On one core. The costs must be exact, and have flops. */
struct roof_point breakdown_roofline(const struct machine_result *machine,
                                     const struct costs *costs);
