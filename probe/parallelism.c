/* parallelism.c: how many misses a core keeps in flight, from following many rings at once.
 *
 * It is the parallelism that a program can get. Whichever queue, bus or page walker gives out first
 * sets it, so it is only a lower bound on the L1D's miss slots.
 */
#include "arena.h"
#include "chase.h"
#include "infer.h"
#include "memory_stages.h"

enum { MOST_RINGS = 160 };

struct rings {
    char *start;
    size_t bytes, count;
    void *cursors[MOST_RINGS];
};

static void follow_all(uint64_t rounds, void *context, void *unused)
{
    (void)unused;
    struct rings *rings = context;
    void **end = rings->cursors + rings->count;
    while (rounds--)
#pragma GCC unroll 4
        for (void **at = rings->cursors; at < end; at++)
            *at = *(void *volatile *)*at;
}

/* The nodes are dealt out in turn, so that together the rings keep the order of their linking. */
static size_t link_rings(struct probe *probe, struct rings *rings)
{
    struct ring linked[MOST_RINGS] = {{0}};
    size_t stride = chase_stride(probe, rings->bytes);
    stride = max_u64(NODE_BYTES, probe->sampler.is_quiet ? stride / 8 : stride);
    struct shuffle shuffle = shuffle_start(rings->bytes / stride, &probe->seed);
    size_t length = shuffle.count / rings->count;
    for (size_t i = 0; i < length; i++)
        for (size_t ring = 0; ring < rings->count; ring++)
            ring_add(&linked[ring], rings->start + shuffle_next(&shuffle) * stride);
    for (size_t ring = 0; ring < rings->count; ring++)
        rings->cursors[ring] = ring_close(linked[ring]);
    return length;
}

/* A lap first writes back the lines that linking changed. */
static double load_cycles(struct probe *probe, struct rings *rings, size_t count)
{
    rings->count = count;
    size_t length = link_rings(probe, rings);
    struct trial trial = {follow_all, rings, .operations = (double)count,
                          .warm_rounds = min_u64(length, (32 << 10) / count), .min_rounds = 16};
    return sample(probe, trial).cycles;
}

/* Returns the second highest of the speed-ups, so that no stray point sets it. */
static double trace_overlap(struct probe *probe, struct rings *rings, struct curve *curve)
{
    static const size_t counts[] = {2, 3, 4, 6, 8, 12, 16, 20, 24, 32, 48, 64, 96, 128, MOST_RINGS};
    enum { COUNTS = sizeof counts / sizeof *counts };
    struct probe hasty = ignoring_sibling(probe);
    double alone = load_cycles(&hasty, rings, 1), gains[COUNTS];
    size_t count = 0;
    curve_put(curve, 1, 1);
    for (size_t i = 0; i < COUNTS && !probe_is_interrupted; i++) {
        gains[count] = alone / load_cycles(&hasty, rings, counts[i]);
        if (!isnan(gains[count]))
            curve_put(curve, (double)counts[i], gains[count++]);
    }
    return count < COUNTS / 2 ? NAN : quantile(gains, count, 1 - 1 / (double)count);
}

void probe_parallelism(struct probe *probe)
{
    struct finding *dram =
        memory_finding(probe, "dram.parallelism", "DRAM reads at once", IN_RATIO);
    struct finding *slots =
        memory_finding(probe, "l1d.miss_slots", "L1D misses at once", IN_ENTRIES);
    size_t bytes = dram_footprint(probe);
    struct arena arena = arena_take(bytes, bytes, true);
    if (!arena.bytes) {
        finding_inconclusive(dram, bytes ? NO_ROOM : NO_DRAM);
        finding_inconclusive(slots, dram->reason);
        return;
    }
    touch(arena.bytes, bytes, HUGE_PAGE_BYTES);
    struct curve *curve = memory_curve(probe, "dram.parallelism", "Independent chases through DRAM",
                                       "chases", "times as fast as one");
    double gain = trace_overlap(probe, &(struct rings){arena.bytes, bytes}, curve);
    double low = gain, high = gain;
    for (size_t i = 0; i < curve->count; i++) {
        double y = curve->points[i].y;
        low = y > 0.9 * gain ? fmin(low, y) : low;
        high = fmax(high, y);
    }
    finding_measured(dram, gain, low, high);
    finding_shown_by(dram, curve, NAN);
    finding_at_least(slots, round(gain),
                     "so many overlapped; a queue further out may be the limit");
    finding_shown_by(slots, curve, NAN);
    arena_give_back(arena);
}
