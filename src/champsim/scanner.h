/* scanner.h: cuts a ChampSim trace into blocks, on a thread of its own that runs ahead of the
 * timing.
 *
 * A block's key is its address, then a shape for each instruction. The format has no sizes, so
 * every access is of one byte: it touches one line, and forwards only to the same address, as in
 * ChampSim.
 */
#pragma once

#include "champsim/record.h"
#include "sim/feeder.h"

/* All of a record that may be the same the next time. */
union shape {
    uint64_t word;
    struct {
        uint8_t offset_step; /* from the instruction before */
        uint8_t load_count : 4, store_count : 4;
        struct record_registers registers;
    };
};

struct scanned_block {
    uint64_t next_pc; /* 0 at the end */
    uint16_t instruction_count, access_count;
    bool is_taken;
};

enum { BATCH_INSTRUCTIONS = 1 << 15 };

/* The keys and accesses of its blocks lie one after another. */
struct batch {
    uint64_t passed; /* instructions before these that were only checked */
    size_t block_count;
    bool is_last;
    struct scanned_block blocks[BATCH_INSTRUCTIONS];
    uint64_t keys[2 * BATCH_INSTRUCTIONS];
    access_t accesses[(RECORD_LOADS + RECORD_STORES) * BATCH_INSTRUCTIONS];
};

/* Counted in instructions from the trace's start. No block lies across any of them. */
struct scan_limits {
    uint64_t first_timed, first_counted, end;
};

struct scanner;

struct scanner *scanner_start(const char *path, struct scan_limits limits, GError **error);

/* Each lasts until the next call. Call until one is the last. */
const struct batch *scanner_next(struct scanner *scanner);

/* Frees it, and says whether the trace was sound. `false_branches` gets how many records claimed to
 * branch, but whose registers do not. */
bool scanner_finish(struct scanner *scanner, uint64_t *false_branches, GError **error);
