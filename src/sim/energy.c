#include "sim/energy.h"

static double volts_of(const struct machine *machine)
{
    const __auto_type spec = &machine->energy;
    if (spec->volts > 0)
        return spec->volts;
    double speed = spec->reference_ghz > 0 ? machine->clock_ghz / spec->reference_ghz : 1;
    return spec->reference_volts * (1 + spec->voltage_slope * (speed - 1));
}

static double arithmetic_pj(const struct machine *machine, const struct costs *work)
{
    const __auto_type spec = &machine->energy;
    return spec->int_pj * (double)work->of[METRIC_INSTRUCTIONS] +
           spec->multiply_pj * (double)work->of[METRIC_MULTIPLIES] +
           spec->flop_pj * (double)(2 * work->of[METRIC_FLOPS] - work->of[METRIC_SINGLE_FLOPS]);
}

static double caches_pj(const struct machine *machine, const struct core_counts *counts)
{
    const __auto_type spec = &machine->energy;
    return spec->l1_pj * (double)(counts->structures[STRUCTURE_L1I].accesses +
                                  counts->structures[STRUCTURE_L1D].accesses) +
           spec->l2_pj * (double)counts->caches[STRUCTURE_L2].transfers +
           spec->l3_pj * (double)(counts->caches[STRUCTURE_L3].transfers + counts->transfers);
}

struct energy energy_estimate(const struct machine *machine, const struct core_counts *counts,
                              uint64_t kernel_cycles, const struct costs *work)
{
    const __auto_type spec = &machine->energy;
    struct energy energy = {.volts = volts_of(machine)};
    double voltage = energy.volts / spec->reference_volts, joules_per_pj = voltage * voltage / 1e12;
    double seconds = (double)(counts->cycles + kernel_cycles) / machine->clock_ghz / 1e9;
    double slots = counts->slots[CAUSE_RETIRING] + counts->slots[CAUSE_MISPREDICT] +
                   counts->slots[CAUSE_ORDERING] + (double)kernel_cycles;
    energy.dram_joules = spec->dram_pj * (double)counts->dram_transfers / 1e12;
    energy.parts[ENERGY_OVERHEAD] = spec->instruction_pj * slots * joules_per_pj;
    energy.parts[ENERGY_ARITHMETIC] = spec->scale * arithmetic_pj(machine, work) * joules_per_pj;
    energy.parts[ENERGY_DATA] =
        spec->scale * caches_pj(machine, counts) * joules_per_pj + energy.dram_joules;
    energy.parts[ENERGY_STATIC] = spec->static_watts * voltage * seconds;
    for (size_t part = 0; part < ENERGY_PART_COUNT; part++)
        energy.joules += energy.parts[part];
    energy.core_watts = seconds > 0 ? (energy.joules - energy.dram_joules) / seconds : 0;
    return energy;
}

uint64_t energy_cores_within(const struct energy *energy, double watts)
{
    return energy->core_watts > 0 ? (uint64_t)MIN(watts / energy->core_watts, 1e15) : 0;
}
