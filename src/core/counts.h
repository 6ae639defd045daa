/* counts.h: everything that one simulated core counts. */
#pragma once

#include "machine/core_spec.h"
#include "memory/shadow.h"

enum topdown {
    TOPDOWN_RETIRING,
    TOPDOWN_BAD_SPECULATION,
    TOPDOWN_FRONTEND,
    TOPDOWN_BACKEND,
    TOPDOWN_COUNT
};

/* What a dispatch slot went to. X(id, JSON key, top-down category, in plain words) */
#define CAUSES(X)                                                                                  \
    X(RETIRING, "retiring", RETIRING, "useful work")                                               \
    X(MISPREDICT, "mispredicts", BAD_SPECULATION, "mispredicted branches")                         \
    X(ORDERING, "ordering_flushes", BAD_SPECULATION, "loads that passed a store to their address") \
    X(ICACHE, "instruction_cache", FRONTEND, "instruction cache misses")                           \
    X(ITLB, "instruction_tlb", FRONTEND, "instruction TLB misses")                                 \
    X(BTB, "btb", FRONTEND, "branches missing from the BTB")                                       \
    X(TAKEN, "taken_branches", FRONTEND, "fetch pausing after taken branches")                     \
    X(FETCH, "fetch_bandwidth", FRONTEND, "fetch bandwidth")                                       \
    X(DEPENDENCY, "dependencies", BACKEND, "chains of dependent instructions")                     \
    X(PIPES, "pipes", BACKEND, "busy execution pipes")                                             \
    X(L1, "l1d", BACKEND, "waiting for loads that hit the L1 cache")                               \
    X(L2, "l2", BACKEND, "cache misses served by the L2")                                          \
    X(L3, "l3", BACKEND, "cache misses served by the L3")                                          \
    X(DRAM, "dram", BACKEND, "cache misses served by main memory (DRAM)")                          \
    X(COHERENCE, "coherence", BACKEND, "waiting for lines that other cores held")                  \
    X(DTLB, "data_tlb", BACKEND, "data TLB misses")                                                \
    X(FORWARDING, "store_forwarding", BACKEND, "loads waiting for recent stores")                  \
    X(STORES, "stores", BACKEND, "stores waiting for cache or memory")                             \
    X(SERIALIZING, "serializing", BACKEND, "barriers, atomics and pipeline flushes")               \
    X(SIBLING, "smt_sibling", BACKEND, "the core's other thread")

enum cause {
#define X(id, key, category, words) CAUSE_##id,
    CAUSES(X)
#undef X
        CAUSE_COUNT
};

/* X(id, JSON key, label) */
#define MISPREDICT_KINDS(X)                               \
    X(CONDITIONAL, "conditional", "conditional branches") \
    X(INDIRECT, "indirect", "indirect jumps and calls")   \
    X(RETURN, "return", "returns")                        \
    X(DIRECT, "direct", "direct jumps and calls")

enum mispredict_kind {
#define X(id, key, label) MISPREDICT_##id,
    MISPREDICT_KINDS(X)
#undef X
        MISPREDICT_KIND_COUNT
};

/* What dispatch can find full. X(id, JSON key, label); the queues are in enum queue's order. */
#define FULL_STRUCTURES(X)                                              \
    X(ROB, "rob", "reorder buffer")                                     \
    X(INT_RENAMES, "int_renames", "integer registers")                  \
    X(VECTOR_RENAMES, "vector_renames", "vector registers")             \
    X(ALL_RENAMES, "all_renames", "registers of both kinds")            \
    X(FLAG_RENAMES, "flag_renames", "flag registers")                   \
    X(FP_CONTROL_RENAMES, "fp_control_renames", "FP control registers") \
    X(LOADS, "load_queue", "load queue")                                \
    X(STORES, "store_queue", "store queue")                             \
    X(BRANCHES, "branch_queue", "branch queue")                         \
    X(SCHEDULER, "schedulers", "a scheduler")                           \
    X(ISSUE, "in_order_issue", "the issue stage, in order")

enum full {
#define X(id, key, label) FULL_##id,
    FULL_STRUCTURES(X)
#undef X
        FULL_COUNT
};

/* X(id, JSON key, label); the caches come first. */
#define STRUCTURES(X)                  \
    X(L1I, "l1i", "L1I")               \
    X(L1D, "l1d", "L1D")               \
    X(L2, "l2", "L2")                  \
    X(L3, "l3", "L3")                  \
    X(ITLB, "itlb", "instruction TLB") \
    X(DTLB, "dtlb", "data TLB")        \
    X(L2TLB, "l2tlb", "L2 TLB")

enum structure {
#define X(id, key, label) STRUCTURE_##id,
    STRUCTURES(X)
#undef X
        STRUCTURE_COUNT
};

/* Demand requests only: prefetches are not counted. */
struct miss_count {
    uint64_t accesses, misses;
};

enum { CACHE_COUNT = STRUCTURE_L3 + 1 };

struct cache_counts {
    uint64_t transfers; /* lines to and from the level above, whatever their cause */
    uint64_t prefetches, used_prefetches;
    uint64_t kinds[MISS_KIND_COUNT]; /* of its misses, if they were classified */
};

/* X(field and JSON key) */
#define COHERENCE_COUNTS(X)                                        \
    X(transfers)     /* lines that another core supplied */        \
    X(invalidations) /* copies that were taken from other cores */ \
    X(write_backs)   /* of dirty lines that became shared */       \
    X(snoops)        /* requests that other cores had to look up */

struct core_counts {
    uint64_t cycles; /* in user mode */
    uint64_t branches, mispredicts, btb_misses;
    uint64_t ordering_flushes, page_faults;
    double slots[CAUSE_COUNT];            /* they sum to cycles times width */
    double pipe_slots[MACHINE_MAX_PIPES]; /* CAUSE_PIPES's, by the pipe that was waited for */
    double full_slots[FULL_COUNT];        /* the back end's, by what was full */
    double mispredict_slots[MISPREDICT_KIND_COUNT];
    uint64_t mispredict_kinds[MISPREDICT_KIND_COUNT];
    struct miss_count structures[STRUCTURE_COUNT];
    struct cache_counts caches[CACHE_COUNT];
    uint64_t dram_transfers;
    uint64_t late_cycles; /* by which data accesses took longer than hits */
#define X(name) uint64_t name;
    COHERENCE_COUNTS(X)
#undef X
};

/* Adds what was counted between two readings: all of it, or only the memory's part. */
void counts_add(struct core_counts *sum, const struct core_counts *before,
                const struct core_counts *after);
void counts_add_memory(struct core_counts *sum, const struct core_counts *before,
                       const struct core_counts *after);

/* The counts that are followed from one micro-op to the next. X(id, JSON key, short name, label) */
#define OP_EVENTS(X)                                                 \
    X(MISPREDICTS, "mispredicts", "Bm", "Mispredicted branches")     \
    X(L1I_MISSES, "l1i_misses", "I1m", "L1I misses")                 \
    X(L1D_MISSES, "l1d_misses", "D1m", "L1D misses")                 \
    X(L2_MISSES, "l2_misses", "L2m", "L2 misses")                    \
    X(L3_MISSES, "l3_misses", "L3m", "L3 misses")                    \
    X(CONFLICTS, "conflict_misses", "Cm", "Conflict misses")         \
    X(ITLB_MISSES, "itlb_misses", "ITLBm", "Instruction TLB misses") \
    X(DTLB_MISSES, "dtlb_misses", "DTLBm", "Data TLB misses")        \
    X(WALKS, "page_walks", "Walk", "Page walks")                     \
    X(PAGE_FAULTS, "page_faults", "Fault", "Page faults")            \
    X(L2_BYTES, "l2_bytes", "L2b", "Bytes to and from the L2")       \
    X(L3_BYTES, "l3_bytes", "L3b", "Bytes to and from the L3")       \
    X(DRAM_BYTES, "dram_bytes", "DRAMb", "Bytes to and from DRAM")

enum op_event {
#define X(id, key, name, label) OP_##id,
    OP_EVENTS(X)
#undef X
        OP_EVENT_COUNT
};
