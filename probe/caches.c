/* caches.c: the size and latency of each level beyond the L1D, from one curve of latency by
 * footprint. What first-level TLB misses add is measured apart, and taken off. */
#include "arena.h"
#include "chase.h"
#include "claims.h"
#include "levels.h"
#include "memory_stages.h"
#include "search.h"

#define MOST_BYTES (512 * MIB)
#define SURE_BYTES (256 * MIB) /* a last plateau that ends sooner may be a cache's */
#define FINE_BYTES (8 * MIB)   /* beyond it points are fewer, and visited once */
#define LEAST_DRAM_NS 45       /* a real machine's last plateau, if faster, is a cache's */
#define MOST_CACHE_NS 55       /* and one that is slower is not */

enum { TRANSLATION_PLACES = 256, SETTLING_LAPS = 5, MOST_SETTLINGS = 8 };

struct ladder {
    struct arena arena;
    struct curve *latency, *translation;
    size_t density; /* how many times closer than chase_stride the nodes lie */
    double limit;   /* a slower reading is given longer to settle */
    bool has_huge_pages;
};

struct cache_findings {
    struct finding *size, *latency;
};

static double read_translation(struct probe *probe, void *context, long bytes)
{
    const struct ladder *ladder = context;
    size_t spacing = (size_t)bytes / TRANSLATION_PLACES;
    return translation_cycles(probe, ladder->arena.bytes, TRANSLATION_PLACES, spacing,
                              min_u64(spacing, LEAST_PAGE_BYTES));
}

/* Less than a cycle is noise, since no TLB miss is so cheap. */
static double translation_at(const struct ladder *ladder, double bytes)
{
    double cycles = curve_between(ladder->translation, bytes);
    return cycles > 1 ? cycles : 0;
}

static struct ring ring_for(struct probe *probe, const struct ladder *ladder, long bytes)
{
    size_t stride = max_u64(NODE_BYTES, chase_stride(probe, (size_t)bytes) / ladder->density);
    return ring_over(probe, ladder->arena.bytes, (size_t)bytes, stride);
}

/* Random replacement takes many laps to rid a nearly full cache of other lines. */
static double read_footprint(struct probe *probe, void *context, long bytes)
{
    const struct ladder *ladder = context;
    struct probe hasty = ignoring_sibling(probe);
    struct ring ring = ring_for(probe, ladder, bytes);
    double added = translation_at(ladder, (double)bytes);
    double cycles = ring_sample(bytes > 2 * MIB ? &hasty : probe, ring, 2).cycles - added;
    for (int i = 0; i < MOST_SETTLINGS && cycles > ladder->limit; i++) {
        double before = cycles;
        cycles = ring_sample(probe, ring, SETTLING_LAPS).cycles - added;
        if (cycles > before * 0.99 && cycles > 1.5 * ladder->limit)
            break;
    }
    return cycles;
}

static void climb(struct probe *probe, struct ladder *ladder)
{
    long most = (long)ladder->arena.size, fine = most < FINE_BYTES ? most : FINE_BYTES;
    struct probe hasty = ignoring_sibling(probe);
    touch(ladder->arena.bytes, ladder->arena.size, HUGE_PAGE_BYTES);
    sweep_octaves(probe, read_translation, ladder, 64 * KIB, MIB, 1, ladder->translation);
    sweep_octaves(&hasty, read_translation, ladder, MIB, most, 1, ladder->translation);
    ladder->has_huge_pages = translation_at(ladder, 4 * MIB) == 0;
    sweep_octaves(probe, read_footprint, ladder, 4 * KIB, 16 * KIB, 1, ladder->latency);
    sweep_octaves(probe, read_footprint, ladder, 16 * KIB, fine, 4, ladder->latency);
    for (long bytes = fine; bytes < most && !probe_is_interrupted;) {
        bytes += is_power_of_two((uint64_t)bytes) ? bytes / 2 : bytes / 3;
        double cycles = bytes <= most ? read_footprint(probe, ladder, bytes) : NAN;
        if (!isnan(cycles))
            curve_put(ladder->latency, (double)bytes, cycles);
    }
}

/* A sparse ring overstates a cache whose sets its stride does not divide, by twice or more. */
static bool holds_when_denser(struct probe *probe, struct ladder ladder, struct plateau next,
                              struct knee foot)
{
    long bytes = lround(0.85 * foot.last_fast);
    if (chase_stride(probe, (size_t)bytes) == NODE_BYTES)
        return true;
    ladder.density = 4;
    return read_footprint(probe, &ladder, bytes) < (ladder.limit + next.level) / 2;
}

static struct cache_edge find_edge(struct probe *probe, struct ladder ladder,
                                   const struct plateau *level, bool narrows)
{
    bool is_quiet = probe->sampler.is_quiet;
    double limit = edge_limit(level[0], level[1], is_quiet);
    struct plateau start = level[0];
    start.next = level[1].first;
    ladder.limit = is_quiet ? limit : INFINITY;
    struct search search = {read_footprint, &ladder, .grain = KIB,
                            .precision = is_quiet ? 0.025 : 0.07};
    if (is_quiet) { /* the first slow point may only have needed longer */
        long next = lround(level->next);
        curve_put(ladder.latency, level->next, read_footprint(probe, &ladder, next));
    }
    if (narrows)
        search_plateau_end(probe, search, start, limit / level->level - 1, ladder.latency);
    struct cache_edge edge = infer_edge(ladder.latency, level[0], level[1], is_quiet);
    if (edge.is_sharp && is_quiet && !holds_when_denser(probe, ladder, level[1], edge.foot))
        edge.doubt = "its capacity changes with the spacing of the lines";
    return edge;
}

static void settle_size(struct finding *size, const struct curve *curve, struct cache_edge edge)
{
    if (edge.doubt) {
        finding_inconclusive(size, edge.doubt);
    } else if (edge.is_sharp) {
        finding_from_knee(size, curve, edge.foot, 0);
    } else {
        double grain = exp2(floor(log2(edge.middle)) - 3);
        finding_measured(size, round(edge.middle / grain) * grain, edge.foot.last_fast, edge.top);
        finding_shown_by(size, curve, edge.middle);
        text_set(&size->reason, "estimated from a gradual edge; pages fill its sets unevenly");
    }
}

/* A ring over a few L1Ds misses the L1D and hits the TLB. It is as sparse as any L1D of that size
 * allows, which keeps it from next-line prefetchers and from a sibling's evictions. */
static void find_l2_latency(struct probe *probe, const struct ladder *ladder, struct plateau level,
                            struct finding *latency)
{
    size_t l1d_bytes = (size_t)least_value(probe, "l1d.size");
    size_t bytes = min_u64(4 * l1d_bytes, (size_t)level.last);
    size_t stride = min_u64(KIB, max_u64(NODE_BYTES, (l1d_bytes & -l1d_bytes) / 32));
    struct estimate estimate =
        ring_measure(probe, ring_over(probe, ladder->arena.bytes, bytes, stride), 8);
    double added = translation_at(ladder, (double)bytes);
    finding_measured(latency, estimate.cycles - added, estimate.low - added, estimate.high - added);
    finding_shown_by(latency, ladder->latency, NAN);
}

static void find_l2(struct probe *probe, const struct ladder *ladder, const struct plateau *level,
                    struct cache_findings l2)
{
    settle_size(l2.size, ladder->latency, find_edge(probe, *ladder, level, true));
    find_l2_latency(probe, ladder, *level, l2.latency);
}

static void settle_level(struct finding *latency, const struct curve *curve, struct plateau level)
{
    double low = level.level, high = level.level;
    for (size_t i = 0; i < curve->count; i++)
        if (curve->points[i].x >= level.first && curve->points[i].x <= level.last) {
            low = fmin(low, curve->points[i].y);
            high = fmax(high, curve->points[i].y);
        }
    finding_measured(latency, level.level, low, high);
    finding_shown_by(latency, curve, NAN);
}

static void find_l3(struct probe *probe, const struct ladder *ladder, const struct plateau *level,
                    struct cache_findings l3)
{
    bool is_quiet = probe->sampler.is_quiet;
    struct cache_edge edge = find_edge(probe, *ladder, level, is_quiet);
    settle_size(l3.size, ladder->latency, edge);
    if (!edge.doubt && !(is_quiet && edge.is_sharp)) {
        finding_at_least(l3.size, edge.foot.last_fast,
                         "this much was free to use; other cores and programs share it");
        finding_shown_by(l3.size, ladder->latency, edge.foot.last_fast);
    }
    settle_level(l3.latency, ladder->latency, *level);
}

/* Far enough beyond the last cache that nothing hits, and no further, for the TLBs' sake. */
static void find_dram(struct probe *probe, const struct ladder *ladder, double cache_bytes,
                      struct plateau level, struct finding *dram)
{
    struct probe hasty = ignoring_sibling(probe);
    double bytes = fmin(level.last, exp2(ceil(log2(fmax(6 * cache_bytes, 2 * level.first)))));
    struct estimate estimate = ring_measure(&hasty, ring_for(probe, ladder, (long)bytes), 2);
    double added = translation_at(ladder, bytes), scale = estimate.ns / estimate.cycles;
    finding_measured(dram, (estimate.cycles - added) * scale, (estimate.low - added) * scale,
                     (estimate.high - added) * scale);
    finding_shown_by(dram, ladder->latency, bytes);
    if (ladder->arena.size < SURE_BYTES)
        finding_at_least(dram, dram->value, "the memory limit may have kept it within a cache");
    else if (!probe->sampler.is_quiet && dram->value < LEAST_DRAM_NS)
        finding_at_least(dram, dram->value, "the largest footprint seems to fit a cache");
    else if (!ladder->has_huge_pages && dram->status == STATUS_MEASURED)
        text_set(&dram->reason, "huge pages had no effect, so it includes some page walks");
}

static void doubt_cache(struct cache_findings cache, const char *reason)
{
    finding_inconclusive(cache.size, reason);
    finding_inconclusive(cache.latency, reason);
}

static void name_levels(struct probe *probe, const struct ladder *ladder, struct cache_findings l2,
                        struct cache_findings l3, struct finding *dram)
{
    struct plateau levels[MOST_LEVELS];
    struct level_rule rule = {least_value(probe, "l1d.size"),
                              probe->sampler.is_quiet && ladder->has_huge_pages,
                              MOST_CACHE_NS * sampler_ghz(&probe->sampler)};
    size_t count = infer_levels(ladder->latency, rule, levels);
    doubt_cache(l2, "the curve shows no plateau for it");
    doubt_cache(l3, "the curve shows no plateau for it");
    finding_inconclusive(dram, "the curve shows no plateau for it");
    if (count > 1)
        find_l2(probe, ladder, &levels[0], l2);
    if (count > 2)
        find_l3(probe, ladder, &levels[1], l3);
    if (count == 2 && rule.is_exact && ladder->arena.size >= SURE_BYTES) {
        finding_measured(l3.size, 0, 0, 0);
        finding_inconclusive(l3.latency, "there is no third level");
    }
    if (count)
        find_dram(probe, ladder, count > 1 ? levels[count - 2].last : rule.l1d_bytes,
                  levels[count - 1], dram);
}

void probe_caches(struct probe *probe)
{
    struct cache_findings l2, l3;
    l2.size = memory_finding(probe, "l2.size", "L2 size", IN_BYTES);
    l2.latency = memory_finding(probe, "l2.latency", "L2 latency", IN_CYCLES);
    l3.size = memory_finding(probe, "l3.size", "L3 size", IN_BYTES);
    l3.latency = memory_finding(probe, "l3.latency", "L3 latency", IN_CYCLES);
    struct finding *dram = memory_finding(probe, "dram.latency_ns", "DRAM latency", IN_NS);
    l2.size->claimed = claimed_of_cache(probe->results->cpu, 2, "size");
    l3.size->claimed = claimed_of_cache(probe->results->cpu, 3, "size");
    bool has_l1d = !isnan(least_value(probe, "l1d.size"));
    struct ladder ladder = {.density = 1, .limit = INFINITY};
    if (!has_l1d || !(ladder.arena = arena_take(MOST_BYTES, HUGE_PAGE_BYTES, true)).bytes) {
        doubt_cache(l2, has_l1d ? NO_ROOM : NO_L1D);
        doubt_cache(l3, has_l1d ? NO_ROOM : NO_L1D);
        finding_inconclusive(dram, has_l1d ? NO_ROOM : NO_L1D);
        return;
    }
    ladder.latency = memory_curve(probe, "latency", "Load latency, less first-level TLB misses",
                                  "bytes", "cycles a load");
    ladder.translation = memory_curve(probe, "translation", "TLB misses, asking for huge pages",
                                      "bytes", "cycles added to a load");
    climb(probe, &ladder);
    name_levels(probe, &ladder, l2, l3, dram);
    arena_give_back(ladder.arena);
}
