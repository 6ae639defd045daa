/* chase.h: rings of pointers, and how long a load takes in following one.
 *
 * A ring holds real pointers, so that no address arithmetic is timed. It is linked in the order in
 * which it is followed, which leaves the caches as a lap would.
 */
#pragma once

#include "base/arith.h"
#include "probe.h"

#define KIB 1024L
#define MIB (KIB * KIB)

enum {
    NODE_BYTES = 64, /* the closest that nodes lie; longer and shorter lines both work */
    LEAST_PAGE_BYTES = 4096,
    CHASE_LOADS = 16, /* in a round */
};

/* The numbers below `count`, in a random order that takes no memory. */
struct shuffle {
    uint64_t count, mask, key, step;
    unsigned shift;
};

struct shuffle shuffle_start(size_t count, uint64_t *seed);

/* Every step is one-to-one below the mask. After `count` calls the order repeats. */
static inline size_t shuffle_next(struct shuffle *shuffle)
{
    uint64_t x;
    do {
        x = (shuffle->step += shuffle->key) & shuffle->mask;
        x = (x ^ x >> shuffle->shift) * HASH_MULTIPLIER & shuffle->mask;
        x = (x ^ x >> shuffle->shift) * shuffle->key & shuffle->mask;
        x ^= x >> shuffle->shift;
    } while (x >= shuffle->count);
    return x;
}

typedef void *loose_pointer __attribute__((aligned(1))); /* a node may be misaligned */

struct ring {
    void *first, *last; /* both NULL while it is empty */
    size_t count;
    bool is_paced; /* 8 adds follow each load, so that a narrow bus is free again before the next */
};

static inline void ring_add(struct ring *ring, void *node)
{
    if (likely(ring->last))
        *(loose_pointer *)ring->last = node;
    else
        ring->first = node;
    ring->last = node;
    ring->count++;
}

/* Joins the ends, and returns the first node. */
static inline void *ring_close(struct ring ring)
{
    if (ring.last)
        *(loose_pointer *)ring.last = ring.first;
    return ring.first;
}

/* Nodes `stride` apart, over `bytes`, in a random order. */
struct ring ring_over(struct probe *probe, char *start, size_t bytes, size_t stride);

/* One load's time after about `laps` to warm up: by one visit, and by several. */
struct estimate ring_sample(struct probe *probe, struct ring ring, unsigned laps);
struct estimate ring_measure(struct probe *probe, struct ring ring, unsigned laps);

/* The cycles that translation adds to a load, over `count` places that are `spacing` apart. Each
 * uses two lines of an aligned `unit`, which must be a power of two within a page. */
double translation_cycles(struct probe *probe, char *start, size_t count, size_t spacing,
                          size_t unit);

/* The spacing that keeps a ring over `bytes` affordable. A quiet machine gets a sparse one, which
 * fills a sample of the sets; a real last-level cache hashes its index, and needs every line. */
size_t chase_stride(const struct probe *probe, size_t bytes);

/* A long stride that divides a way of any cache of this size, with up to 32 ways. */
size_t stride_within(size_t cache_bytes);

/* Faults memory in, in order, with a store every `stride` bytes. It stays zero. */
void touch(char *start, size_t bytes, size_t stride);

/* The clock just now, from the better of two chains. */
double settled_ghz(const struct probe *probe);

/* The same probe, but it does not wait for an SMT sibling to stop: for what a sibling hardly
 * changes. */
struct probe ignoring_sibling(const struct probe *probe);
