/* energy.h: an estimate of a run's energy, from its counts and the machine's costs for each.
 *
 * An event on the chip costs in proportion to the square of the voltage, and static power in
 * proportion to the voltage. Idle cores, and the rest of the chip, cost nothing. A kernel cycle
 * costs one instruction.
 */
#pragma once

#include "machine/machine.h"
#include "profile/costs.h"

/* X(id, JSON key, label) */
#define ENERGY_PARTS(X)                                         \
    X(OVERHEAD, "instruction_overhead", "instruction overhead") \
    X(ARITHMETIC, "arithmetic", "arithmetic")                   \
    X(DATA, "data_movement", "data movement")                   \
    X(STATIC, "static", "leakage and clocks")

enum energy_part {
#define X(id, key, label) ENERGY_##id,
    ENERGY_PARTS(X)
#undef X
        ENERGY_PART_COUNT
};

struct energy {
    double volts;
    double joules, parts[ENERGY_PART_COUNT];
    double dram_joules; /* among those of data movement */
    double core_watts;  /* of one busy core and its caches, without DRAM */
};

struct energy energy_estimate(const struct machine *machine, const struct core_counts *counts,
                              uint64_t kernel_cycles, const struct costs *work);

/* How many cores can do such work at once within `watts`, whether or not the chip has so many. */
uint64_t energy_cores_within(const struct energy *energy, double watts);
