#include "roofline/roofs.h"

#include "roofline/peaks.h"

#include <math.h>

struct ceiling {
    double gbs;
    const char *key;
};

/* A limit of 0 is none. */
static void tighten(struct ceiling *limit, double gbs, const char *key)
{
    if (gbs > 0 && gbs < limit->gbs * (1 - 1e-9))
        *limit = (struct ceiling){gbs, key};
}

static const struct cache_spec *cache_at(const struct machine *machine, enum roof level)
{
    return level == ROOF_L1   ? &machine->memory.l1d
           : level == ROOF_L2 ? &machine->memory.l2
                              : &machine->memory.l3;
}

static bool has_level(const struct machine *machine, enum roof level)
{
    bool can_miss = !machine->memory.ideal && !machine->memory.l1d.perfect;
    return level == ROOF_L1 || (can_miss && (level == ROOF_DRAM || cache_at(machine, level)->size));
}

static uint32_t latency_cycles(const struct machine *machine, enum roof level)
{
    if (level != ROOF_DRAM)
        return cache_at(machine, level)->latency;
    enum roof last = ROOF_L3;
    while (!has_level(machine, last))
        last--;
    return MAX((uint32_t)lround(machine->memory.dram.latency_ns * machine->clock_ghz),
               latency_cycles(machine, last));
}

/* Little's law: a line holds a slot of `cache` until it arrives from `source`. A prefetcher can
 * bring it as near as the level below the L1 beforehand. */
static double slots_gbs(const struct machine *machine, enum roof cache, enum roof source)
{
    enum roof next = cache + 1;
    while (!has_level(machine, next))
        next++;
    const struct cache_spec *spec = cache_at(machine, cache);
    return (double)(spec->miss_slots + spec->prefetch_slots) * machine->memory.line_size /
           latency_cycles(machine, cache == ROOF_L1 ? next : source) * machine->clock_ghz;
}

/* A line crosses the bus of its own level, and those of the caches above. */
static struct ceiling core_limit(const struct machine *machine, enum roof level)
{
    static const char *const slot_keys[] = {"l1d.miss_slots", "l2.miss_slots", "l3.miss_slots"};
    static const char *const bus_keys[] = {NULL, "l2.bytes_per_cycle", "l3.bytes_per_cycle"};
    struct ceiling limit = {INFINITY, NULL};
    if (level == ROOF_DRAM)
        tighten(&limit, machine->memory.dram.bandwidth_gbs, "dram.bandwidth_gbs");
    for (enum roof cache = MIN(level, ROOF_L3); cache > ROOF_L1; cache--)
        if (has_level(machine, cache))
            tighten(&limit, cache_at(machine, cache)->bytes_per_cycle * machine->clock_ghz,
                    bus_keys[cache]);
    for (enum roof cache = ROOF_L1; cache < level; cache++)
        if (has_level(machine, cache))
            tighten(&limit, slots_gbs(machine, cache, level), slot_keys[cache]);
    return limit;
}

/* What the first `cores` draw in groups of `size` that each have `group_gbs`. A core that is alone
 * in its group has `lone_gbs`. */
static double groups_gbs(uint32_t cores, uint32_t size, double core_gbs, double group_gbs,
                         double lone_gbs)
{
    double total = 0;
    for (uint32_t left = cores, members; left; left -= members) {
        members = size ? MIN(size, left) : left;
        total += MIN(members * core_gbs, members > 1 ? group_gbs : lone_gbs);
    }
    return total;
}

static struct ceiling chip_limit(const struct machine *machine, enum roof level, uint32_t cores)
{
    static const char *const keys[] = {NULL, "l2.shared_bytes_per_cycle",
                                       "l3.shared_bytes_per_cycle"};
    const struct ceiling core = core_limit(machine, level);
    struct ceiling limit = {cores * core.gbs, core.key};
    for (enum roof cache = MIN(level, ROOF_L3); cache > ROOF_L1; cache--) {
        const struct cache_spec *spec = cache_at(machine, cache);
        double shared_gbs = spec->shared_bytes_per_cycle * machine->clock_ghz;
        if (has_level(machine, cache) && shared_gbs > 0)
            tighten(&limit, groups_gbs(cores, spec->shared_by, core.gbs, shared_gbs, INFINITY),
                    keys[cache]);
    }
    if (level != ROOF_DRAM || cores == 1)
        return limit;
    const __auto_type dram = &machine->memory.dram;
    tighten(
        &limit,
        groups_gbs(cores, machine->chip.cluster, core.gbs, dram->cluster_gbs, dram->cluster_gbs),
        "dram.cluster_gbs");
    tighten(&limit, dram->chip_gbs > 0 ? dram->chip_gbs : dram->bandwidth_gbs, "dram.chip_gbs");
    return limit;
}

struct roofs roofs_for_isa(const struct machine *machine, enum isa isa, uint32_t cores)
{
    struct roofs roofs = {.cores = CLAMP(cores, 1, machine->chip.cores),
                          .vector_bits = peak_vector_bits(machine, isa)};
    double ghz = roofs.cores * machine->clock_ghz;
    for (enum precision each = 0; each < PRECISION_COUNT; each++) {
        roofs.vector_gflops[each] = ghz * peak_flops(machine, isa, each, ARITHMETIC_ANY);
        roofs.scalar_gflops[each] = ghz * peak_flops(machine, isa, each, ARITHMETIC_SCALAR);
        roofs.fma_gflops[each] = ghz * peak_flops(machine, isa, each, ARITHMETIC_FMA);
    }
    roofs.gbs[ROOF_L1] = ghz * peak_load_bytes(machine, isa);
    for (enum roof level = ROOF_L2; level < ROOF_COUNT; level++) {
        if (!has_level(machine, level))
            continue;
        struct ceiling limit = chip_limit(machine, level, roofs.cores);
        roofs.gbs[level] = limit.gbs;
        roofs.limits[level] = limit.key;
    }
    return roofs;
}

struct roofs roofs_of_machine(const struct machine *machine, uint32_t cores)
{
    return roofs_for_isa(machine, (enum isa)machine->isa, cores);
}
