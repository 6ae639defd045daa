#include "roofline/peaks.h"

#include "base/arith.h"
#include "core/binding.h"
#include "roofline/packing.h"

#include <math.h>

enum { RESOURCE_SLOTS = MACHINE_MAX_PIPES, RESOURCE_BUSES, RESOURCE_COUNT };
_Static_assert((int)RESOURCE_COUNT == (int)PACKING_RESOURCES, "one row for each resource");

/* Besides a width in bytes: one number, or core.vector_bits where that is more than QEMU runs. */
enum { SCALAR = 0, WIDEST = 255 };

/* An instruction, by the names that a machine's `opcodes` are matched against. */
struct arithmetic_form {
    enum uop_class class;
    uint8_t bytes;
    const char *opcodes[PRECISION_COUNT];
};

struct load_form {
    enum uop_class class;
    uint8_t bytes, registers, uops; /* of each register; of each micro-op; of each dispatch slot */
    const char *opcode;
};

/* Each list ends with a NULL opcode. */
struct forms {
    uint32_t emulated_bytes; /* of the widest vector that a program can use */
    struct arithmetic_form arithmetic[16];
    struct load_form loads[8];
};

/* clang-format off */
static const struct forms forms_by_isa[ISA_COUNT] = {
    [ISA_AARCH64] = {16, {
        {CLASS_FP_ADD, SCALAR, {"FADDSrr", "FADDDrr"}},
        {CLASS_FP_MUL, SCALAR, {"FMULSrr", "FMULDrr"}},
        {CLASS_FP_FMA, SCALAR, {"FMADDSrrr", "FMADDDrrr"}},
        {CLASS_FP_ADD, 16, {"FADDv4f32", "FADDv2f64"}},
        {CLASS_FP_MUL, 16, {"FMULv4f32", "FMULv2f64"}},
        {CLASS_FP_FMA, 16, {"FMLAv4f32", "FMLAv2f64"}},
        {CLASS_FP_ADD, WIDEST, {"FADD_ZZZ_S", "FADD_ZZZ_D"}},
        {CLASS_FP_MUL, WIDEST, {"FMUL_ZZZ_S", "FMUL_ZZZ_D"}},
        {CLASS_FP_FMA, WIDEST, {"FMLA_ZPmZZ_S", "FMLA_ZPmZZ_D"}},
    }, {
        {CLASS_LOAD, 8, 1, 1, "LDRXui"},
        {CLASS_LOAD, 8, 2, 1, "LDPXi"},
        {CLASS_LOAD_VECTOR, 8, 1, 1, "LDRDui"},
        {CLASS_LOAD_VECTOR, 8, 2, 1, "LDPDi"},
        {CLASS_LOAD_VECTOR, 16, 1, 1, "LDRQui"},
        {CLASS_LOAD_VECTOR, 16, 1, 2, "LDPQi"},
        {CLASS_LOAD_VECTOR, WIDEST, 1, 1, "LD1D_IMM"},
    }},
    [ISA_X86_64] = {32, {
        {CLASS_FP_ADD, SCALAR, {"ADDSSrr_Int", "ADDSDrr_Int"}},
        {CLASS_FP_MUL, SCALAR, {"MULSSrr_Int", "MULSDrr_Int"}},
        {CLASS_FP_FMA, SCALAR, {"VFMADD231SSr_Int", "VFMADD231SDr_Int"}},
        {CLASS_FP_ADD, 16, {"ADDPSrr", "ADDPDrr"}},
        {CLASS_FP_MUL, 16, {"MULPSrr", "MULPDrr"}},
        {CLASS_FP_FMA, 16, {"VFMADD231PSr", "VFMADD231PDr"}},
        {CLASS_FP_ADD, 32, {"VADDPSYrr", "VADDPDYrr"}},
        {CLASS_FP_MUL, 32, {"VMULPSYrr", "VMULPDYrr"}},
        {CLASS_FP_FMA, 32, {"VFMADD231PSYr", "VFMADD231PDYr"}},
        {CLASS_FP_ADD, WIDEST, {"VADDPSZrr", "VADDPDZrr"}},
        {CLASS_FP_MUL, WIDEST, {"VMULPSZrr", "VMULPDZrr"}},
        {CLASS_FP_FMA, WIDEST, {"VFMADD231PSZr", "VFMADD231PDZr"}},
    }, {
        {CLASS_LOAD, 8, 1, 1, "MOV64rm"},
        {CLASS_LOAD_VECTOR, 16, 1, 1, "MOVAPSrm"},
        {CLASS_LOAD_VECTOR, 32, 1, 1, "VMOVAPSYrm"},
        {CLASS_LOAD_VECTOR, WIDEST, 1, 1, "VMOVAPSZrm"},
    }},
    [ISA_RISCV64] = {0, {
        {CLASS_FP_ADD, SCALAR, {"FADD_S", "FADD_D"}},
        {CLASS_FP_MUL, SCALAR, {"FMUL_S", "FMUL_D"}},
        {CLASS_FP_FMA, SCALAR, {"FMADD_S", "FMADD_D"}},
    }, {
        {CLASS_LOAD, 8, 1, 1, "LD"},
        {CLASS_LOAD_VECTOR, 8, 1, 1, "FLD"},
    }},
};
/* clang-format on */

/* 0 if the machine has no such form. */
static uint32_t form_bytes(const struct machine *machine, enum isa isa, uint8_t bytes)
{
    uint32_t own = machine->core.vector_bits / 8, emulated = forms_by_isa[isa].emulated_bytes;
    if (bytes != WIDEST)
        return bytes;
    return isa == machine->isa && emulated && own > emulated ? own : 0;
}

uint32_t peak_emulated_bits(enum isa isa)
{
    return 8 * forms_by_isa[isa].emulated_bytes;
}

uint32_t peak_vector_bits(const struct machine *machine, enum isa isa)
{
    uint32_t emulated = peak_emulated_bits(isa);
    if (isa != machine->isa || !emulated)
        return emulated;
    return MAX(machine->core.vector_bits, 128);
}

/* For how long it holds a pipe, rounded as the core rounds it. */
static double held_cycles(const struct machine *machine, const struct timing *timing,
                          uint32_t bytes)
{
    uint32_t bits = timing->bits ? timing->bits : machine->core.vector_bits;
    double cycles = MIN(timing->occupancy * (double)divide_up((uint64_t)bytes * 8, bits), 1000);
    return round(cycles * OCCUPANCY_UNIT / machine->core.pipe_copies) / OCCUPANCY_UNIT;
}

/* Adds an activity for each pipe, or pair of pipes, that can run `uops` such micro-ops. */
static void add_ways(GArray *activities, const struct machine *machine, struct uop uop,
                     uint32_t uops, double worth)
{
    struct timing timing = machine_timing(machine, &uop);
    double cycles = uops * held_cycles(machine, &timing, uop.bytes);
    for (pipe_mask pipes = timing.pipes; pipes; pipes &= pipes - 1) {
        pipe_mask others = timing.also_pipes;
        do {
            struct activity activity = {.worth = worth};
            activity.takes[RESOURCE_SLOTS] = 1 + uops * (timing.slots - 1);
            activity.takes[RESOURCE_BUSES] = machine->core.result_buses ? uops : 0;
            activity.takes[__builtin_ctz(pipes)] = cycles;
            if (others)
                activity.takes[__builtin_ctz(others)] += cycles;
            g_array_append_val(activities, activity);
        } while (others &= others - 1);
    }
}

static double best_mix(const struct machine *machine, const GArray *activities)
{
    const struct core_spec *core = &machine->core;
    double capacities[RESOURCE_COUNT];
    for (size_t pipe = 0; pipe < MACHINE_MAX_PIPES; pipe++)
        capacities[pipe] = 1;
    capacities[RESOURCE_SLOTS] =
        core->retire_width ? MIN(core->width, core->retire_width) : core->width;
    capacities[RESOURCE_BUSES] = core->result_buses;
    return packing_best((const struct activity *)(void *)activities->data, activities->len,
                        capacities);
}

static bool is_wanted(const struct arithmetic_form *form, enum arithmetic arithmetic)
{
    return arithmetic == ARITHMETIC_SCALAR
               ? form->bytes == SCALAR
               : arithmetic == ARITHMETIC_ANY || form->class == CLASS_FP_FMA;
}

double peak_flops(const struct machine *machine, enum isa isa, enum precision precision,
                  enum arithmetic arithmetic)
{
    g_autoptr(GArray) activities = g_array_new(false, false, sizeof(struct activity));
    uint32_t number_bytes = precision == PRECISION_SINGLE ? 4 : 8;
    for (const struct arithmetic_form *form = forms_by_isa[isa].arithmetic; form->opcodes[0];
         form++) {
        uint32_t bytes =
            form->bytes == SCALAR ? number_bytes : form_bytes(machine, isa, form->bytes);
        /* The x86 decoder takes every scalar to be 8 bytes wide. */
        struct uop uop = {.opcode = form->opcodes[precision],
                          .class = (uint8_t)form->class,
                          .bytes = (uint8_t)(isa == ISA_X86_64 ? MAX(bytes, 8) : bytes)};
        if (bytes && is_wanted(form, arithmetic))
            add_ways(activities, machine, uop, 1,
                     (form->class == CLASS_FP_FMA ? 2.0 : 1.0) * bytes / number_bytes);
    }
    return best_mix(machine, activities);
}

double peak_load_bytes(const struct machine *machine, enum isa isa)
{
    g_autoptr(GArray) activities = g_array_new(false, false, sizeof(struct activity));
    for (const struct load_form *form = forms_by_isa[isa].loads; form->opcode; form++) {
        uint32_t bytes = form_bytes(machine, isa, form->bytes);
        struct uop uop = {
            .opcode = form->opcode, .class = (uint8_t)form->class, .bytes = (uint8_t)bytes};
        if (bytes)
            add_ways(activities, machine, uop, form->uops, bytes * form->registers * form->uops);
    }
    return best_mix(machine, activities);
}
