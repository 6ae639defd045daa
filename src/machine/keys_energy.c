/* keys_energy.c: the keys of voltage, and of what each event costs.
 *
 * The defaults are for 45 nm at 0.9 V. Those of instructions, arithmetic, the L1 and DRAM are from
 * Horowitz, "Computing's Energy Problem", ISSCC 2014; the others are estimates.
 */
#include "machine/keys.h"

/* clang-format off */
#define COST(name, fallback, help) FIELD(energy.name##_pj, NUMBER, 0, 1e7, fallback, help, .suffix = "pJ")

static const struct parameter rows[] = {
    FIELD(energy.reference_volts, NUMBER, 0.1, 5, "0.9", "the voltage at which the costs below hold", .suffix = "V"),
    FIELD(energy.reference_ghz, NUMBER, 0, 100, "0", "the clock that it sustains; 0 if the voltage does not follow the clock", .suffix = "GHz"),
    FIELD(energy.voltage_slope, NUMBER, 0, 1, "0.5", "the share of that voltage that is proportional to the clock"),
    FIELD(energy.volts, NUMBER, 0, 5, "0", "the voltage; 0 for what those three give", .suffix = "V"),
    FIELD(energy.static_watts, NUMBER, 0, 1000, "0.05", "leakage and clocking of a busy core", .suffix = "W"),
    COST(instruction, "70", "fetching, decoding, scheduling and retiring each slot, even on a wrong path"),
    FIELD(energy.scale, NUMBER, 0, 100, "1", "multiplies the costs of arithmetic and caches, for another process than theirs"),
    COST(int, "0.1", "each instruction's integer add"),
    COST(multiply, "3.1", "each integer multiply or divide"),
    COST(flop, "3.7", "each single-precision operation; a double one costs twice as much"),
    COST(l1, "5", "each access to the L1I or L1D"),
    COST(l2, "400", "each line to or from the L2"),
    COST(l3, "800", "each line to or from the L3 or another core"),
    COST(dram, "10240", "each line to or from DRAM, whatever the core's voltage"),
    {0},
};
/* clang-format on */

const struct section energy_section = {"Energy", rows, NULL};
