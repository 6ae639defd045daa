/* sparse.h: the capacity of a set-associative structure, from filling a sample of its sets.
 *
 * Items a power of two apart fall in few sets, and overflow them at the same span as items that are
 * side by side. There are few of them, so they are reused too quickly for a sibling to evict them.
 * That holds only while the stride divides the number of sets, and nothing hashes the index.
 */
#pragma once

#include "search.h"

/* The context of a reading, whose x is the span. */
struct sparse {
    char *start;
    long stride;       /* in the unit of x */
    size_t unit_bytes; /* of x */
    double hit_cycles;
};

/* Searches at `sparse->stride`, then halves it until half of it would give the same capacity, or
 * until it is `least_stride`. `most_items` bounds each search. The curve is that of the last. */
struct knee search_sparse(struct probe *probe, reading *read, struct sparse *sparse,
                          long least_stride, long most_items, struct curve *curve);
