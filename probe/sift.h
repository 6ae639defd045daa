/* sift.h: the L2's size and ways where physical addresses are scattered, as without huge pages.
 *
 * Pages are kept one by one, unless those already kept evict them. When no more can be kept, every
 * set is exactly full. The pages that are each needed to evict another are one set's ways.
 */
#pragma once

#include "arena.h"
#include "probe.h"

struct sifted {
    double value, low, high; /* in bytes; all NAN if repeats disagreed */
};

/* Both take too many loads for a simulator, and need an L2 of more than twice `l1d_bytes`. The
 * curve gets the bytes kept by the pages tried. */
struct sifted sift_size(struct probe *probe, struct arena arena, size_t l1d_bytes,
                        struct curve *curve);

/* NAN unless one count comes up twice, and makes a way of `l2_bytes` a power of two. */
double sift_ways(struct probe *probe, struct arena arena, size_t l1d_bytes, size_t l2_bytes);
