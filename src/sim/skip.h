/* skip.h: code in a gap of a sampled run. It warms, and moves the clock at the estimated rate. */
#pragma once

#include "sim/state.h"

/* Each is for the entered thread, on every machine. */
void skip_block(struct simulation *simulation, struct timed_block *block, const access_t *accesses,
                uint64_t next_pc, uint32_t instructions);
void skip_transfer(struct simulation *simulation, access_t access, bool is_store);

/* As simulation_run, where the latest block was skipped and nothing else has changed. Otherwise it
 * calls careful_run. */
void skip_or_run(struct simulation *simulation, struct timed_block *block, const access_t *accesses,
                 uint64_t next_pc);

/* Call before a processor that is warming runs anything in time. */
void skip_end(struct cpu *cpu);
