/* review_diagram.c: the core as a block diagram. What was not measured comes from the twin. */
#include "report/block_chart.h"
#include "report/html.h"
#include "report/review.h"

#include <math.h>

struct line_plan {
    const char *label, *key;
    enum probe_unit unit;
};

struct block_plan {
    enum probe_group group;
    enum { SAME_ROW, NEW_ROW } row;
    const char *name, *feeders[BLOCK_MAX_FEEDERS];
    struct line_plan lines[BLOCK_MAX_LINES];
};

/* clang-format off */
#define DISPATCHED {"Rename and dispatch", "Reorder window"}
#define RATE(label, class) {label, "classes." class ".per_cycle", IN_PER_CYCLE}
#define CACHE(name) \
    {"Size", name ".size", IN_BYTES}, {"Ways", name ".ways", IN_ENTRIES}, \
    {"Latency", name ".latency", IN_CYCLES}
#define OUTER_CACHE(name) \
    {CACHE(name), {"Read", name ".bytes_per_cycle", IN_BYTES_PER_CYCLE}, \
     {"Write", name ".write_bytes_per_cycle", IN_BYTES_PER_CYCLE}}

static const struct block_plan plans[] = {
    {GROUP_FRONT, NEW_ROW, "Branch predictor", {NULL},
     {{"Longest pattern", "branch.pattern_length", IN_ENTRIES},
      {"Indirect targets", "indirect.entries", IN_ENTRIES},
      {"Return stack", "branch.return_stack", IN_ENTRIES},
      {"Mispredict", "branch.mispredict_cycles", IN_CYCLES}}},
    {GROUP_FRONT, SAME_ROW, "Branch target buffers", {"Branch predictor"},
     {{"Level 1", "btb1.entries", IN_ENTRIES},
      {"Level 2", "btb2.entries", IN_ENTRIES},
      {"Level 3", "btb3.entries", IN_ENTRIES},
      {"Miss", "branch.decode_redirect_cycles", IN_CYCLES}}},
    {GROUP_FRONT, SAME_ROW, "Instruction fetch", {"Branch target buffers"},
     {{"L1I", "l1i.size", IN_BYTES},
      {"From the L1I", "fetch.l1i_bytes_per_cycle", IN_BYTES_PER_CYCLE},
      {"From the L2", "fetch.l2_bytes_per_cycle", IN_BYTES_PER_CYCLE},
      {"TLB entries", "itlb.entries", IN_ENTRIES}}},
    {GROUP_FRONT, SAME_ROW, "Decode", {"Instruction fetch"},
     {{"Decoders", "decode.width", IN_ENTRIES},
      {"Op cache", "op_cache.entries", IN_ENTRIES},
      {"Its rate", "fetch.op_cache_rate", IN_PER_CYCLE}}},

    {GROUP_BACK, NEW_ROW, "Rename registers", {NULL},
     {{"Integer", "core.int_renames", IN_ENTRIES},
      {"Floating-point", "core.vector_renames", IN_ENTRIES},
      {"Wide vector", "core.wide_renames", IN_ENTRIES},
      {"Flags", "core.flag_renames", IN_ENTRIES}}},
    {GROUP_BACK, SAME_ROW, "Rename and dispatch", {"Decode"},
     {{"Width", "core.width", IN_PER_CYCLE},
      {"Move elimination", "rename.move_elimination", IN_SWITCH},
      {"Zero idioms", "rename.zero_idioms", IN_SWITCH},
      {"Memory renaming", "rename.memory_renaming", IN_SWITCH}}},
    {GROUP_BACK, SAME_ROW, "Reorder window", {"Rename and dispatch"},
     {{"Entries", "core.rob", IN_ENTRIES},
      {"Branches", "core.branch_queue", IN_ENTRIES},
      {"Issues in order", "core.in_order", IN_SWITCH}}},
    {GROUP_BACK, NEW_ROW, "Integer", DISPATCHED,
     {{"Scheduler", "scheduler.int", IN_ENTRIES},
      RATE("Add", "int_alu"), RATE("Shift", "int_shift"), RATE("Multiply", "int_mul64"),
      RATE("Branch", "branch")}},
    {GROUP_BACK, SAME_ROW, "FP and vector", DISPATCHED,
     {{"Scheduler", "scheduler.fp", IN_ENTRIES},
      RATE("FP add", "fp_add"), RATE("FMA", "fp_fma"), RATE("Vector add", "vec_alu"),
      RATE("Shuffle", "vec_permute")}},
    {GROUP_BACK, SAME_ROW, "Load", DISPATCHED,
     {{"Scheduler", "scheduler.load", IN_ENTRIES},
      RATE("Integer", "load"), RATE("Vector", "load_vector"),
      {"Load queue", "core.load_queue", IN_ENTRIES},
      {"Passes stores", "core.loads_pass_stores", IN_SWITCH}}},
    {GROUP_BACK, SAME_ROW, "Store", DISPATCHED,
     {{"Scheduler", "scheduler.store", IN_ENTRIES},
      RATE("Integer", "store_data"), RATE("Vector", "store_data_vector"),
      {"Store queue", "core.store_queue", IN_ENTRIES},
      {"Forwarding", "core.forward_cycles", IN_CYCLES}}},

    {GROUP_MEMORY, NEW_ROW, "L1 data cache", {"Load", "Store"},
     {CACHE("l1d"), {"Read", "l1d.read_bytes_per_cycle", IN_BYTES_PER_CYCLE},
      {"Write", "l1d.write_bytes_per_cycle", IN_BYTES_PER_CYCLE}}},
    {GROUP_MEMORY, SAME_ROW, "L2 cache", {"L1 data cache"}, OUTER_CACHE("l2")},
    {GROUP_MEMORY, SAME_ROW, "L3 cache", {"L2 cache"}, OUTER_CACHE("l3")},
    {GROUP_MEMORY, SAME_ROW, "Main memory", {"L3 cache"},
     {{"Latency", "dram.latency_ns", IN_NS},
      {"Read", "dram.bandwidth_gbs", IN_GBS},
      {"Write", "dram.write_gbs", IN_GBS},
      {"Misses at once", "dram.parallelism", IN_ENTRIES}}},
    {GROUP_MEMORY, NEW_ROW, "L1 data TLB", {NULL},
     {{"Entries", "dtlb.entries", IN_ENTRIES}, {"Page", "page.size", IN_BYTES}}},
    {GROUP_MEMORY, SAME_ROW, "L2 TLB", {"L1 data TLB"},
     {{"Entries", "l2tlb.entries", IN_ENTRIES}, {"Adds", "l2tlb.latency", IN_CYCLES}}},

    {GROUP_CHIP, NEW_ROW, "All cores", {NULL},
     {{"Cores", "chip.cores", IN_ENTRIES}, {"Memory read", "dram.chip_gbs", IN_GBS}}},
    {GROUP_CHIP, SAME_ROW, "Core to core", {NULL},
     {{"Near", "coherence.near_ns", IN_NS}, {"Far", "coherence.far_ns", IN_NS}}},
};
/* clang-format on */

static void add_line(struct chart_block *block, const struct review *review,
                     const struct line_plan *plan)
{
    const struct finding *finding = finding_get(review->results, plan->key);
    struct reading reading = reading_of_finding(finding);
    bool is_guess = !reading_has_value(reading);
    if (is_guess && review->twin)
        reading = reading_of_machine(review->twin, plan->key);
    if (!reading_has_value(reading))
        return;
    bool has_units = plan->unit == IN_PER_CYCLE && reading.value > 0 && reading.value <= 16;
    block->lines[block->line_count++] = (struct block_line){
        .label = plan->label,
        .value = format_text("%s%s", reading_text(reading, plan->unit).text, is_guess ? "*" : ""),
        .is_guess = is_guess,
        .units = has_units ? (unsigned)lround(reading.value) : 0,
    };
}

static struct chart_block fill_block(const struct review *review, const struct block_plan *plan)
{
    struct chart_block block = {.band = probe_group_titles[plan->group],
                                .colour = plan->group - (plan->group > GROUP_CLASSES),
                                .starts_row = plan->row == NEW_ROW,
                                .name = plan->name,
                                .feeders = {plan->feeders[0], plan->feeders[1]}};
    for (size_t i = 0; i < BLOCK_MAX_LINES && plan->lines[i].key; i++)
        add_line(&block, review, &plan->lines[i]);
    return block;
}

/* An empty block leaves its place in the row, and its arrows, to the `count` that follow it. */
static void bypass(const struct chart_block *empty, struct chart_block *later, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        later[i].starts_row |= i == 0 && empty->starts_row;
        for (size_t n = 0; n < BLOCK_MAX_FEEDERS; n++)
            if (g_strcmp0(later[i].feeders[n], empty->name) == 0)
                later[i].feeders[n] = empty->feeders[0];
    }
}

void review_diagram(GString *out, const struct review *review)
{
    struct chart_block blocks[G_N_ELEMENTS(plans)];
    size_t count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(plans); i++)
        blocks[i] = fill_block(review, &plans[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(plans); i++) {
        if (blocks[i].line_count)
            blocks[count++] = blocks[i];
        else
            bypass(&blocks[i], &blocks[i + 1], G_N_ELEMENTS(plans) - i - 1);
    }
    if (!count)
        return;
    html_add(out, "<h2>Block diagram</h2>\n<figure class='diagram'>\n");
    block_chart_draw(out, "Block diagram of the core", blocks, count);
    html_add(out, "<figcaption><p><b>Bold</b> figures were measured.");
    if (review->twin)
        html_add(out,
                 " <i>Starred*</i> ones were not: they are what the twin assumes, and a dashed "
                 "block has no others.");
    html_add(out, " Each small bar is one instruction a cycle.</p></figcaption>\n</figure>\n");
}
