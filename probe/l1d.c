/* l1d.c: the first data cache's size and latency, and the size of a line. */
#include "arena.h"
#include "chase.h"
#include "claims.h"
#include "levels.h"
#include "memory_stages.h"
#include "sparse.h"

enum { WIDEST_STRIDE = 2048, MOST_NODES = 4096, LAPS = 16 };

static double read_span(struct probe *probe, void *context, long bytes)
{
    const struct sparse *sparse = context;
    struct ring ring = ring_over(probe, sparse->start, (size_t)bytes, (size_t)sparse->stride);
    return ring_sample(probe, ring, LAPS).cycles;
}

void probe_l1d(struct probe *probe)
{
    struct finding *size = memory_finding(probe, "l1d.size", "L1D size", IN_BYTES);
    struct finding *latency = memory_finding(probe, "l1d.latency", "L1D latency", IN_CYCLES);
    size->claimed = claimed_of_cache(probe->results->cpu, 1, "size");
    struct arena arena = arena_take((size_t)WIDEST_STRIDE * MOST_NODES, HUGE_PAGE_BYTES, true);
    if (!arena.bytes) {
        finding_inconclusive(size, NO_ROOM);
        finding_inconclusive(latency, NO_ROOM);
        return;
    }
    struct curve *curve = memory_curve(probe, "l1d.size", "Loads over a sample of the L1D's sets",
                                       "bytes spanned", "cycles a load");
    struct sparse sparse = {.start = arena.bytes, .stride = WIDEST_STRIDE};
    struct knee knee = search_sparse(probe, read_span, &sparse, NODE_BYTES,
                                     (long)arena.size / WIDEST_STRIDE, curve);
    finding_from_knee(size, curve, knee, 0);
    finding_from_cycles(
        latency, ring_measure(probe, ring_over(probe, arena.bytes, 2 * KIB, NODE_BYTES), LAPS), 1);
    finding_shown_by(latency, curve, NAN);
    arena_give_back(arena);
}

struct halves {
    char *start;
    size_t l1d_bytes;
};

/* Nodes overflow their sets by half, and those of the second half are moved on by `offset`. Once
 * that reaches another line they use twice as many sets, and so fit. */
static double read_offset(struct probe *probe, void *context, long offset)
{
    const struct halves *halves = context;
    size_t stride = max_u64(2 * (size_t)offset, stride_within(halves->l1d_bytes));
    struct shuffle shuffle = shuffle_start(halves->l1d_bytes * 3 / 2 / stride, &probe->seed);
    struct ring ring = {0};
    while (ring.count < shuffle.count) {
        size_t index = shuffle_next(&shuffle);
        ring_add(&ring, halves->start + index * stride +
                            (2 * index >= shuffle.count ? (size_t)offset : 0));
    }
    return ring_sample(probe, ring, LAPS).cycles;
}

void probe_line(struct probe *probe)
{
    struct finding *line = memory_finding(probe, "line_size", "Cache line", IN_BYTES);
    line->claimed = claimed_of_cache(probe->results->cpu, 1, "coherency_line_size");
    double l1d_bytes = least_value(probe, "l1d.size"), hit = least_value(probe, "l1d.latency");
    size_t bytes = isnan(l1d_bytes + hit) ? 0 : (size_t)(1.5 * l1d_bytes);
    struct arena arena = arena_take(bytes, bytes, true);
    if (!arena.bytes) {
        finding_inconclusive(line, bytes ? NO_ROOM : NO_L1D);
        return;
    }
    struct curve *curve =
        memory_curve(probe, "line_size", "Too many lines for their sets, half moved on",
                     "bytes moved", "cycles a load");
    sweep_octaves(probe, read_offset, &(struct halves){arena.bytes, (size_t)l1d_bytes}, 8, 512, 1,
                  curve);
    finding_from_point(line, curve, infer_fall(curve, hit), "no offset clearly made the loads fit");
    arena_give_back(arena);
}
