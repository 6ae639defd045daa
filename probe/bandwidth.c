/* bandwidth.c: how fast one core reads and writes each level. */
#include "arena.h"
#include "chase.h"
#include "memory_stages.h"
#include "stream.h"

#define MOST_CURVE_BYTES (16 * MIB) /* beyond it, only the levels' own footprints are visited */

enum { LEVELS = 4, DRAM = LEVELS - 1, QUIET_SAMPLE_BYTES = 256 << 10 };

static const struct level_keys {
    const char *keys[2], *titles[2]; /* of reading, and of writing */
} level_keys[LEVELS] = {
    {{"l1d.read_bytes_per_cycle", "l1d.write_bytes_per_cycle"}, {"L1D reads", "L1D writes"}},
    {{"l2.bytes_per_cycle", "l2.write_bytes_per_cycle"}, {"L2 reads", "L2 writes"}},
    {{"l3.bytes_per_cycle", "l3.write_bytes_per_cycle"}, {"L3 reads", "L3 writes"}},
    {{"dram.bandwidth_gbs", "dram.write_gbs"}, {"DRAM reads", "DRAM writes"}},
};

struct pass {
    struct arena arena;
    size_t most_skimmed; /* enough to replace all that the caches hold */
    bool writes;
};

/* Wide vectors may change the clock, and take some microseconds to reach their speed. */
static struct trial prepare(const struct probe *probe, const struct pass *pass, size_t bytes,
                            struct stream *stream)
{
    *stream = stream_over(pass->arena.bytes, bytes);
    stream_skim(stream, min_u64(2 * bytes, pass->most_skimmed), pass->writes);
    size_t least = probe->sampler.is_quiet ? min_u64(bytes, QUIET_SAMPLE_BYTES) : 0;
    return (struct trial){.run = pass->writes ? stream_writer() : stream_reader(),
                          .first = stream,
                          .operations = STREAM_ROUND_BYTES,
                          .warm_rounds = probe->sampler.is_quiet ? 64 : 2048,
                          .min_rounds = least / STREAM_ROUND_BYTES};
}

static double read_rate(struct probe *probe, void *context, long bytes)
{
    struct stream stream;
    struct probe hasty = ignoring_sibling(probe);
    return 1 /
           sample(bytes > 2 * MIB ? &hasty : probe, prepare(probe, context, (size_t)bytes, &stream))
               .cycles;
}

/* Well beyond the level above, and well within this one; 0 if either is unknown. */
static size_t footprint_of(const struct probe *probe, size_t level)
{
    static const char *const sizes[] = {"l1d.size", "l2.size", "l3.size"};
    if (level == DRAM)
        return dram_footprint(probe) ? max_u64(dram_footprint(probe), 32 * MIB) : 0;
    double size = least_value(probe, sizes[level]);
    double above = level ? least_value(probe, sizes[level - 1]) : size / 8;
    return size >= 2 * above ? (size_t)fmin(4 * above, (size + 2 * above) / 2) : 0;
}

static void find_rate(struct probe *probe, const struct pass *pass, size_t level,
                      struct curve *curve)
{
    const struct level_keys *names = &level_keys[level];
    struct finding *rate =
        memory_finding(probe, names->keys[pass->writes], names->titles[pass->writes],
                       level == DRAM ? IN_GBS : IN_BYTES_PER_CYCLE);
    size_t bytes = footprint_of(probe, level);
    if (level == 2 && least_value(probe, "l3.size") == 0) {
        finding_inconclusive(rate, "there is no third level");
        return;
    }
    if (!bytes || bytes > pass->arena.size) {
        finding_inconclusive(rate,
                             bytes ? NO_ROOM : "no footprint was seen to fit only this level");
        return;
    }
    struct stream stream;
    struct probe hasty = ignoring_sibling(probe);
    struct trial trial = prepare(probe, pass, bytes, &stream);
    if (level > 1 && pass->writes) /* whole lines must replace the skimmed ones in the L2 */
        trial.warm_rounds +=
            (uint64_t)fmax(0, 2 * least_value(probe, "l2.size") / STREAM_ROUND_BYTES);
    struct estimate estimate = measure(level > 1 ? &hasty : probe, trial);
    finding_from_rate(rate, estimate, level == DRAM ? estimate.cycles / estimate.ns : 1);
    if (!isnan(estimate.cycles))
        curve_put(curve, (double)bytes, 1 / estimate.cycles);
    finding_shown_by(rate, curve, (double)bytes);
}

void probe_bandwidth(struct probe *probe)
{
    size_t dram_bytes = footprint_of(probe, DRAM);
    struct pass pass = {arena_take(max_u64(dram_bytes, MOST_CURVE_BYTES), HUGE_PAGE_BYTES, true)};
    pass.most_skimmed = probe->sampler.is_quiet ? flushing_bytes(probe) : SIZE_MAX;
    touch(pass.arena.bytes, pass.arena.size,
          probe->sampler.is_quiet && dram_bytes > 64 * MIB ? 64 * KIB : LEAST_PAGE_BYTES);
    for (int writes = 0; writes < 2; writes++) {
        pass.writes = writes;
        struct curve *curve =
            memory_curve(probe, writes ? "bandwidth.write" : "bandwidth.read",
                         writes ? "Write bandwidth" : "Read bandwidth", "bytes", "bytes a cycle");
        sweep_octaves(probe, read_rate, &pass, 4 * KIB,
                      (long)min_u64(pass.arena.size, MOST_CURVE_BYTES), 1, curve);
        for (size_t level = 0; level < LEVELS; level++)
            find_rate(probe, &pass, level, curve);
    }
    arena_give_back(pass.arena);
}
