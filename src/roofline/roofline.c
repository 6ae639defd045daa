#include "roofline/roofline.h"

#include "machine/patterns.h"
#include "roofline/peaks.h"

struct roofline *roofline_new(const char *name)
{
    struct roofline *roofline = g_new0(struct roofline, 1);
    roofline->name = g_strdup(name);
    roofline->warnings = g_ptr_array_new_with_free_func(g_free);
    return roofline;
}

void roofline_free(struct roofline *roofline)
{
    g_ptr_array_unref(roofline->warnings);
    g_free(roofline->name);
    g_free(roofline);
}

const char *roof_label(enum roof level)
{
    static const char *const labels[ROOF_COUNT] = {"L1", "L2", "L3", "DRAM"};
    return labels[level];
}

struct roofline *roofline_of_machine(const struct machine *machine)
{
    struct roofline *roofline = roofline_new(machine->name);
    roofline->clock_ghz = machine->clock_ghz;
    roofline->roofs[SCOPE_ONE_CORE] = roofs_of_machine(machine, 1);
    roofline->roofs[SCOPE_ALL_CORES] = roofs_of_machine(machine, machine->chip.cores);
    uint32_t emulated_bits = peak_emulated_bits((enum isa)machine->isa);
    if (!emulated_bits)
        roofline_warn(roofline, "RV64GC has no vectors, so the vector roofs are the scalar ones");
    else if (machine->core.vector_bits > emulated_bits)
        roofline_warn(roofline,
                      "the vector and L1 roofs are for %u-bit vectors, but a simulated program "
                      "can use only %u bits, and so stays under them",
                      machine->core.vector_bits, emulated_bits);
    if (machine->memory.ideal || machine->memory.l1d.perfect)
        roofline_warn(roofline, "every access hits on this machine, so only the L1 has a roof");
    g_auto(GStrv) unmatched = patterns_unmatched(machine, false);
    for (char **line = unmatched; *line; line++)
        roofline_warn(roofline, "%s", *line);
    return roofline;
}
