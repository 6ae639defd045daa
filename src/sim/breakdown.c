#include "sim/breakdown.h"

#include <math.h>

const char *const structure_keys[STRUCTURE_COUNT] = {
#define X(id, key, label) key,
    STRUCTURES(X)
#undef X
};

const char *const structure_labels[STRUCTURE_COUNT] = {
#define X(id, key, label) label,
    STRUCTURES(X)
#undef X
};

const char *const miss_kind_names[MISS_KIND_COUNT] = {
#define X(id, key) key,
    MISS_KINDS(X)
#undef X
};

const char *const roof_keys[ROOF_COUNT] = {"l1", "l2", "l3", "dram"};
const char *const roof_labels[ROOF_COUNT] = {"L1", "L2", "L3", "DRAM"};

static void add_row(GArray *rows, struct tree_row row)
{
    g_array_append_val(rows, row);
}

static void add_parts(GArray *rows, struct tree_row parent, const char *const *keys,
                      const char *const *labels, const double *weights, size_t count)
{
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += weights[i];
    for (size_t i = 0; i < count; i++)
        add_row(rows, (struct tree_row){
                          parent.depth + 1, keys[i], labels[i],
                          parent.share * (total > 0 ? weights[i] / total : 1.0 / (double)count)});
}

static void add_causes(GArray *rows, const struct machine_result *machine, unsigned depth,
                       enum cause first, enum cause last)
{
    static const char *const kind_keys[] = {
#define X(id, key, label) key,
        MISPREDICT_KINDS(X)
#undef X
    };
    static const char *const kind_labels[] = {
#define X(id, key, label) label,
        MISPREDICT_KINDS(X)
#undef X
    };
    const struct core_counts *counts = &machine->figures.counts;
    const char *const *pipes = (const char *const *)machine->pipe_names;
    for (enum cause cause = first; cause <= last; cause++) {
        struct tree_row row = {depth, metric_names[cause].key, metric_names[cause].label,
                               result_cause_share(&machine->figures, cause)};
        add_row(rows, row);
        if (cause == CAUSE_MISPREDICT)
            add_parts(rows, row, kind_keys, kind_labels, counts->mispredict_slots,
                      MISPREDICT_KIND_COUNT);
        if (cause == CAUSE_PIPES)
            add_parts(rows, row, pipes, pipes, counts->pipe_slots,
                      g_strv_length(machine->pipe_names));
    }
}

GArray *breakdown_tree(const struct machine_result *machine)
{
    /* A group may have a run of causes as its first children. */
    static const struct {
        struct tree_row row;
        enum cause first, last;
    } groups[] = {
        {{0, "bad_speculation", "Bad speculation", 0}, CAUSE_MISPREDICT, CAUSE_ORDERING},
        {{0, "frontend_bound", "Front-end bound", 0}, CAUSE_ICACHE, CAUSE_BTB},
        {{1, "width", "fetch width", 0}, CAUSE_TAKEN, CAUSE_FETCH},
        {{0, "backend_bound", "Back-end bound", 0}, 1, 0},
        {{1, "memory", "memory", 0}, CAUSE_L1, CAUSE_STORES},
        {{1, "core", "core", 0}, CAUSE_DEPENDENCY, CAUSE_PIPES},
        {{1, "other", "other", 0}, CAUSE_SERIALIZING, CAUSE_SIBLING},
    };
    GArray *rows = g_array_new(false, false, sizeof(struct tree_row));
    add_row(rows, (struct tree_row){0, "retiring", "Retiring",
                                    result_cause_share(&machine->figures, CAUSE_RETIRING)});
    for (size_t i = 0, top = 0; i < G_N_ELEMENTS(groups); i++) {
        struct tree_row row = groups[i].row;
        for (enum cause cause = groups[i].first; cause <= groups[i].last; cause++)
            row.share += result_cause_share(&machine->figures, cause);
        if (row.depth)
            g_array_index(rows, struct tree_row, top).share += row.share;
        else
            top = rows->len;
        add_row(rows, row);
        add_causes(rows, machine, row.depth + 1, groups[i].first, groups[i].last);
    }
    return rows;
}

GArray *breakdown_full(const struct machine_result *machine)
{
    const struct core_counts *counts = &machine->figures.counts;
    double total = 0;
    for (size_t cause = 0; cause < CAUSE_COUNT; cause++)
        total += counts->slots[cause];
    GArray *rows = g_array_new(false, false, sizeof(struct tree_row));
#define X(id, key, label) \
    add_row(rows, (struct tree_row){0, key, label, ratio(counts->full_slots[FULL_##id], total)});
    FULL_STRUCTURES(X)
#undef X
    return rows;
}

static double rate(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : NAN;
}

static double local_rate(const struct core_counts *counts, enum structure cache)
{
    return ratio((double)counts->structures[cache].misses,
                 (double)counts->structures[cache].accesses);
}

struct cache_rates breakdown_cache(const struct core_counts *counts, enum structure cache)
{
    const struct cache_counts *own = &counts->caches[cache];
    struct miss_count demand = counts->structures[cache];
    /* A line may have been prefetched before the region, or by another thread. */
    struct cache_rates rates = {
        .local = rate(demand.misses, demand.accesses),
        .accuracy = rate(MIN(own->used_prefetches, own->prefetches), own->prefetches),
        .coverage = rate(own->used_prefetches, own->used_prefetches + demand.misses)};
    rates.global = rates.local;
    for (enum structure above = STRUCTURE_L1D; above < cache; above++)
        rates.global *= counts->structures[above].accesses ? local_rate(counts, above) : 1;
    return rates;
}

double breakdown_access_cycles(const struct machine_result *machine)
{
    double cycles = 0, reaching = 1;
    for (enum roof level = ROOF_L1; level < ROOF_DRAM; level++) {
        double missing = machine->latencies[level] > 0
                             ? local_rate(&machine->figures.counts, STRUCTURE_L1D + level)
                             : 1;
        cycles += reaching * (1 - missing) * machine->latencies[level];
        reaching *= missing;
    }
    return cycles + reaching * machine->latencies[ROOF_DRAM];
}

double breakdown_loaded_access_cycles(const struct machine_result *machine)
{
    const struct core_counts *counts = &machine->figures.counts;
    return machine->latencies[ROOF_L1] +
           ratio((double)counts->late_cycles, (double)counts->structures[STRUCTURE_L1D].accesses);
}

struct roof_point breakdown_roofline(const struct machine_result *machine,
                                     const struct costs *costs)
{
    const uint64_t *of = costs->of;
    struct roof_point point = {
        .gflops = ratio((double)of[METRIC_FLOPS] * machine->clock_ghz, (double)costs_cycles(costs)),
        .bytes = {of[METRIC_L1_BYTES], of[METRIC_L2_BYTES], of[METRIC_L3_BYTES],
                  of[METRIC_DRAM_BYTES]},
        .precision =
            2 * of[METRIC_SINGLE_FLOPS] > of[METRIC_FLOPS] ? PRECISION_SINGLE : PRECISION_DOUBLE,
        .roof = ROOF_COUNT,
    };
    point.roof_gflops = machine->roofs.vector_gflops[point.precision];
    for (enum roof level = 0; level < ROOF_COUNT; level++) {
        point.intensity[level] =
            point.bytes[level] ? rate(of[METRIC_FLOPS], point.bytes[level]) : INFINITY;
        double gflops = point.intensity[level] * machine->roofs.gbs[level];
        if (gflops > 0 && gflops < point.roof_gflops) {
            point.roof = level;
            point.roof_gflops = gflops;
        }
    }
    return point;
}
