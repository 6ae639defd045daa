/* scaling.c: the cores, and DRAM's bandwidth as more of them read at once. */
#include "arena.h"
#include "chase.h"
#include "cores.h"
#include "infer.h"
#include "memory_stages.h"
#include "stream.h"
#include "team.h"

#include <unistd.h>

#define MOST_BYTES (2048 * MIB)
#define QUIET_SHARE_BYTES (256 * KIB)
#define NOISY_SHARE_BYTES (32 * MIB) /* more than any core's part of the caches */

enum { NOISY_PASSES = 3 };

struct readers {
    char *start;
    size_t share_bytes, passes;
    double starts[NOISY_PASSES][MOST_CPUS], ends[NOISY_PASSES][MOST_CPUS];
};

/* The first touch puts a page in the memory nearest to its reader. */
static void touch_share(struct team *team, size_t member)
{
    const struct readers *readers = team->context;
    touch(readers->start + member * readers->share_bytes, readers->share_bytes, LEAST_PAGE_BYTES);
}

static void read_share(struct team *team, size_t member)
{
    struct readers *readers = team->context;
    size_t bytes = readers->share_bytes;
    struct stream stream = stream_over(readers->start + member * bytes, bytes);
    for (size_t pass = 0; pass < readers->passes; pass++) {
        team_meet(team, pass + 1);
        double start = now_ns();
        stream_skim(&stream, bytes, false);
        readers->ends[pass][member] = now_ns();
        readers->starts[pass][member] = start;
    }
}

/* From the first start to the last end, in the best pass. */
static double team_gbs(const struct probe *probe, struct readers *readers, const int *cpus,
                       size_t size)
{
    if (!team_run(probe, cpus, size, read_share, readers))
        return NAN;
    double ns = INFINITY;
    for (size_t pass = 0; pass < readers->passes; pass++)
        ns = fmin(ns, quantile(readers->ends[pass], size, 1) -
                          quantile(readers->starts[pass], size, 0));
    return (double)(size * readers->share_bytes) / ns;
}

/* Each team is spread evenly over the cores. On a quiet machine it reads a little memory that has
 * been flushed; on a real one, too much for any cache. */
static void trace_teams(struct probe *probe, struct arena arena, const int *cores, size_t count,
                        struct curve *curve)
{
    static struct readers readers;
    bool is_quiet = probe->sampler.is_quiet;
    readers =
        (struct readers){arena.bytes, arena.size / max_u64(count, 1), is_quiet ? 1 : NOISY_PASSES};
    if (is_quiet) {
        size_t bytes = flushing_bytes(probe);
        struct stream rest = stream_over(arena.bytes + arena.size - bytes, bytes);
        touch(arena.bytes, arena.size, LEAST_PAGE_BYTES);
        stream_skim(&rest, bytes, false);
    } else if (!team_run(probe, cores, count, touch_share, &readers)) {
        return;
    }
    for (size_t size = 1; count && size < 2 * count && !probe_is_interrupted; size *= 2) {
        int cpus[MOST_CPUS];
        size_t members = min_u64(size, count);
        for (size_t i = 0; i < members; i++)
            cpus[i] = cores[i * count / members];
        readers.share_bytes =
            is_quiet ? QUIET_SHARE_BYTES : min_u64(arena.size / members, 8 * NOISY_SHARE_BYTES);
        double gbs = team_gbs(probe, &readers, cpus, members);
        readers.start += is_quiet ? members * QUIET_SHARE_BYTES : 0;
        if (!isnan(gbs))
            curve_put(curve, (double)members, gbs);
    }
}

static void settle_chip(const struct probe *probe, struct finding *rate, const struct curve *curve,
                        size_t cores, bool is_whole)
{
    bool is_quiet = probe->sampler.is_quiet;
    double one_core = finding_value(probe->results, "dram.bandwidth_gbs");
    double most = 0, all = curve_at(curve, (double)cores);
    for (size_t i = 0; i < curve->count; i++)
        most = fmax(most, curve->points[i].y);
    finding_shown_by(rate, curve, NAN);
    if (isnan(all))
        finding_inconclusive(rate, NO_THREADS);
    else if (!is_quiet && (all < 0.8 * most || all < fmax(curve_at(curve, 1), one_core)))
        finding_at_least(rate, fmax(most, one_core),
                         "more cores read more slowly; other programs may have been running");
    else if (is_whole)
        finding_measured(rate, most, all, most);
    else
        finding_at_least(rate, most, "some CPUs were not allowed");
}

void probe_scaling(struct probe *probe)
{
    struct finding *cores = chip_finding(probe, "chip.cores", "Cores", IN_ENTRIES);
    struct finding *rate = chip_finding(probe, "dram.chip_gbs", "DRAM reads by all cores", IN_GBS);
    int cpus[MOST_CPUS];
    size_t count = team_cores(probe, cpus), dram_bytes = dram_footprint(probe);
    bool is_whole = (long)probe->cpu_count >= sysconf(_SC_NPROCESSORS_ONLN);
    finding_at_least(cores, (double)count, "some CPUs were not allowed");
    if (is_whole) {
        finding_measured(cores, (double)count, (double)count, (double)count);
        text_set(&cores->reason, "counted, not timed: those that the kernel lets the probe run on");
    }
    size_t least = probe->sampler.is_quiet ? flushing_bytes(probe) + 3 * count * QUIET_SHARE_BYTES
                                           : max_u64(dram_bytes, count * NOISY_SHARE_BYTES / 4);
    size_t wanted =
        probe->sampler.is_quiet ? 0 : min_u64(MOST_BYTES, (count + 2) * NOISY_SHARE_BYTES);
    struct arena arena =
        arena_take(count > 1 && dram_bytes ? max_u64(wanted, least) : 0, least, true);
    if (!arena.bytes) {
        finding_inconclusive(rate, count < 2 ? ONE_CPU : dram_bytes ? NO_ROOM : NO_DRAM);
        return;
    }
    struct curve *curve = curve_add(probe->results, "dram.chip_gbs",
                                    "DRAM reads by number of cores", GROUP_CHIP, "cores", "GB/s");
    trace_teams(probe, arena, cpus, count, curve);
    settle_chip(probe, rate, curve, count, is_whole);
    arena_give_back(arena);
}
