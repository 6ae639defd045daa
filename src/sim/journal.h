/* journal.h: a listener to all that a source tells a simulation, which is how traces are written.
 *
 * It hears of each thing before the simulation acts on it, whatever the region, and changes no
 * figure. An implementation starts with this structure.
 */
#pragma once

#include "sim/simulation.h"

struct journal {
    /* The block still has its micro-ops. What this returns is kept as the timed block's `note`. */
    void *(*add_block)(struct journal *journal, const struct block *block, struct place place);
    void (*drop_block)(struct journal *journal, struct timed_block *block); /* by its last user */

    /* As simulation_run, for the block's first `instructions`. Threads are counted from 1. */
    void (*run)(struct journal *journal, uint32_t thread, const struct timed_block *block,
                const access_t *accesses, uint64_t next_pc, uint32_t instructions);
    void (*transfer)(struct journal *journal, uint32_t thread, access_t access, bool is_store);
};
