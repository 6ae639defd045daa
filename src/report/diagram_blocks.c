#include "report/diagram_blocks.h"

#define WAYS(name) "{" name ".ways}-way|{!" name ".ways}fully associative"
#define BTB(n)                                                                                 \
    "\n{!branch.predictor=perfect}{!branch.predictor=not-taken}BTB {btb" n ".entries}, {btb" n \
    ".cycles}-cycle|"
#define CACHE(name) "{" name ".size}|" WAYS(name) "|{" name ".replacement}|"
#define SLOTS(name) "\n{" name ".miss_slots} miss slots|"
#define WRITES(name) \
    "\n{?" name ".write_through}write-through|\n{!" name ".write_allocate}no write-allocate|"
#define OUTER_CACHE(name)                                                                    \
    CACHE(name)                                                                              \
    "\n{" name ".latency}-cycle|{" name ".bytes_per_cycle} B/cycle|" SLOTS(name)             \
        WRITES(name) "\n{!" name ".inclusion=non-inclusive}{" name ".inclusion} cache|"      \
                     "\n{!" name ".shared_by=1}shared by {" name ".shared_by} cores|{!" name \
                     ".shared_by}shared by all cores"
#define REAL "{!memory.ideal}"
#define PREDICTOR(name) "{?branch.predictor=" name "}"
#define TAGE(name) PREDICTOR(name) "{tage.tables} x {tage.entries} entries|"
#define COUNTERS(name) PREDICTOR(name) "{counters.entries} counters|"

/* clang-format off */
const struct diagram_block diagram_front[] = {
    {"Predict",
     "{branch.predictor}|" TAGE("tage") TAGE("tage-sc-l")
     COUNTERS("one-bit") COUNTERS("two-bit") COUNTERS("two-level") COUNTERS("gshare")
     PREDICTOR("perceptron") "{perceptron.entries} entries|"
     BTB("1") BTB("2") BTB("3")
     "\n{!indirect.predictor=last-target}indirect {indirect.tables} x {indirect.entries}|"
     "\nreturn stack {branch.return_stack}|"
     "\n{branch.mispredict_cycles}-cycle mispredict"},
    {"Fetch",
     "{fetch.bytes_per_cycle} B/cycle|"
     "\n" REAL "L1I {l1i.size}|" REAL "{l1i.ways}-way|" REAL "{!l1i.ways}fully associative|"
     "\n" REAL "{l1i.miss_slots} miss slots|"
     "\n" REAL "prefetches {prefetch.instruction_lines} ahead|"
     "\n" REAL "prefetches by {prefetch.instruction_plugin}|"
     "\n{?fetch.run_ahead}decoupled from prediction"},
    {"Decode",
     "{decode.width} wide|queue of {fetch.queue}|"
     "\nop cache {op_cache.entries} x {op_cache.entry_slots}|"
     "\nfuses {fusion.branches} with branches|\n{?fusion.aes}fuses AES pairs|"
     "\n{?fusion.literals}fuses literals|\n{?rename.stack_engine}stack engine"},
    {0},
};

const struct diagram_block diagram_rename[] = {
    {"{?core.in_order}Issue in order",
     "{core.width} wide|{?core.forwarding}results forwarded|{!core.forwarding}no forwarding|"
     "{?core.blocking_loads}loads that miss block|\nstages {core.stage_names}"},
    {"{!core.in_order}Rename and dispatch",
     "{core.width} wide|\n{?rename.move_chain}move elimination|\n{?rename.zero_idioms}zero idioms|"
     "\n{?rename.memory}memory renaming"},
    {"{!core.in_order}Renames",
     "{core.int_renames} integer|{core.vector_renames} floating-point|"
     "{!core.renames_per_vector=1}{core.renames_per_vector} of them a vector|"
     "{core.all_renames} in all|{core.flag_renames} flag|{core.fp_control_renames} FP control|"
     "\n{core.vector_bits}-bit vectors"},
    {"{!core.in_order}Reorder buffer",
     "{core.rob} entries|\n{core.branch_queue} branches|\nretires {core.retire_width} a cycle|"
     "\n{!core.retire_width}retires {core.width} a cycle|\nwrites {core.result_buses} a cycle"},
    {0},
};

const struct diagram_block diagram_queues[] = {
    {"Load queue",
     "{core.load_queue} entries|{?core.stores_use_load_queue}stores too|"
     "\n{!core.in_order}{?core.loads_pass_stores}loads pass older stores|"
     "{!core.in_order}{?core.loads_pass_stores}{core.store_sets} store sets|"
     "\n{!core.loads_pass_stores}loads wait for store addresses"},
    {"Store queue",
     "{core.store_queue} entries|\n{core.forward_cycles}-cycle forwarding|"
     "{core.partial_forward_cycles} if partial"},
    {0},
};

const struct diagram_block diagram_caches[] = {
    {"{?memory.ideal}Ideal memory", "every access hits|{l1d.latency}-cycle"},
    {REAL "L1D", CACHE("l1d") "\n{l1d.latency}-cycle|" SLOTS("l1d") WRITES("l1d")
                 "\n{?l1d.write_streaming}write streaming"},
    {REAL "{?l2.size}L2", OUTER_CACHE("l2")},
    {REAL "{?l3.size}L3", OUTER_CACHE("l3")},
    {REAL "DRAM", "{dram.latency_ns} ns|\n{dram.bandwidth_gbs} GB/s"},
    {0},
};

const struct diagram_block diagram_prefetchers[] = {
    {REAL "{?prefetch.next_lines}Next-line prefetch", "{prefetch.next_lines} after a miss"},
    {REAL "{?prefetch.streams}Stride prefetch",
     "{prefetch.streams} instructions|\n{prefetch.l1_distance} ahead in the L1D|"
     "{prefetch.l2_distance} below it"},
    {REAL "{?prefetch.stream_trackers}Stream prefetch",
     "{prefetch.stream_trackers} streams|\n{prefetch.stream_distance} lines ahead"},
    {REAL "{?prefetch.region_patterns}Region prefetch",
     "{prefetch.region_patterns} footprints|\n{prefetch.region_lines} lines a region"},
    {REAL "{?prefetch.plugin}Plug-in prefetch", "{prefetch.plugin}"},
    {0},
};

const struct diagram_block diagram_chip[] = {
    {"{!chip.cores=1}Chip", "{chip.cores} cores|\n{!chip.cluster=1}clusters of {chip.cluster}|\n" REAL "DRAM {dram.chip_gbs} GB/s"},
    {"{!chip.cores=1}Coherence",
     "{coherence.protocol}|{coherence.lookup}|\n{!chip.cluster=1}{coherence.near_ns} ns near|"
     "{?chip.cluster}{coherence.far_ns} ns far|{coherence.hop_ns} ns a hop"},
    {"{!smt.kind=none}SMT", "two threads|{smt.kind}"},
    {0},
};

const struct diagram_block diagram_translation[] = {
    {REAL "L1 TLBs", "data {dtlb.entries}|\ninstruction {itlb.entries}"},
    {REAL "{?l2tlb.entries}L2 TLB",
     "{l2tlb.entries} entries|" WAYS("l2tlb") "|\n+{l2tlb.latency} cycles"},
    {REAL "Page walks",
     "{page.size} pages|{page.levels} levels|\n{page.walkers} at once|walk cache {page.walk_cache}"},
    {0},
};
/* clang-format on */
