#include "report/verdict.h"

#include "profile/profile.h"
#include "report/format.h"

static const struct {
    const char *name, *advice;
} causes[METRIC_KERNEL + 1] = {
    [CAUSE_RETIRING] = {"useful work", "Run fewer instructions."},
    [CAUSE_MISPREDICT] = {"mispredicts", "Make the branch predictable, as by sorting its data, or "
                                         "replace it with a select or arithmetic."},
    [CAUSE_ORDERING] = {"ordering flushes",
                        "Keep the value in a register, in place of storing and loading it."},
    [CAUSE_ICACHE] = {"L1I misses",
                      "Make the hot code smaller or closer together, as profile-guided builds do."},
    [CAUSE_ITLB] = {"ITLB misses", "Bring the hot code onto fewer pages, or onto huge ones."},
    [CAUSE_BTB] = {"BTB misses", "Take fewer different branches, as profile-guided builds do."},
    [CAUSE_TAKEN] = {"taken branches", "Unroll or inline, so that fewer branches are taken."},
    [CAUSE_FETCH] = {"fetch width", "Unroll or align the loop."},
    [CAUSE_DEPENDENCY] = {"dependencies", "Break the chain, as with several accumulators."},
    [CAUSE_PIPES] = {"busy pipes", "Use fewer or cheaper operations of that kind."},
    [CAUSE_L1] = {"L1 latency", "Shorten the chains of loads, or interleave several."},
    [CAUSE_L2] = {"waiting for L2",
                  "Work on blocks of data that fit the L1, in the order of their addresses."},
    [CAUSE_L3] = {"waiting for L3",
                  "Work on blocks of data that fit the L2, in the order of their addresses."},
    [CAUSE_DRAM] = {"waiting for DRAM", "Touch less memory, reuse it while it is cached, or walk "
                                        "it in order so that it is prefetched."},
    [CAUSE_COHERENCE] = {"other cores",
                         "Give each thread's data a line of its own, or share less often."},
    [CAUSE_DTLB] =
        {"TLB misses",
         "Touch fewer pages at a time, or ask for huge ones with madvise(MADV_HUGEPAGE)."},
    [CAUSE_FORWARDING] =
        {"store forwarding",
         "Keep the value in a register, or load it with the size that was stored."},
    [CAUSE_STORES] = {"stores", "Write less, or write whole lines in order."},
    [CAUSE_SERIALIZING] = {"barriers", "Use fewer fences and atomic operations."},
    [CAUSE_SIBLING] = {"SMT sibling", "Give the thread a core of its own."},
    [METRIC_KERNEL] = {"kernel",
                       "Make fewer system calls, and reuse memory in place of touching new pages."},
};

const char *verdict_cause(enum metric cause)
{
    return causes[cause].name;
}

static void say(GStrvBuilder *sentences, const char *format, ...) G_GNUC_PRINTF(2, 3);

static void say(GStrvBuilder *sentences, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sentence = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_strv_builder_add(sentences, sentence);
}

static bool lacks_lines(const struct machine_result *machine, const char *file)
{
    for (unsigned i = 0; i < machine->lines->len; i++) {
        const struct line_result *line = &g_array_index(machine->lines, struct line_result, i);
        if (line->function->file == file && line->source.own.path)
            return false;
    }
    return *file && !place_is_in_system_library((struct place){file, 0});
}

static void say_line(GStrvBuilder *sentences, const struct machine_result *machine)
{
    const struct line_result *line = &g_array_index(machine->lines, struct line_result, 0);
    struct costs costs = tally_costs(line->tally);
    enum metric cause = costs_main_cause(&costs);
    double total = (double)machine->figures.cycles;
    g_autofree char *label = line_label(line);
    g_autofree char *name =
        format_printable(line->source.inlined ? line->source.inlined : line->function->name, 60);
    say(sentences,
        "The hottest %s is %s, in %s, with %.0f%% of the cycles; %.0f%% of those go to %s.",
        line->source.own.path ? "line" : "instruction", label, name,
        100 * ratio((double)line->cycles, total),
        100 * ratio((double)costs.of[cause], (double)line->cycles), metric_names[cause].label);
    bool is_miss =
        (cause >= (int)CAUSE_L2 && cause <= (int)CAUSE_DRAM) || cause == (int)CAUSE_STORES;
    bool is_arithmetic =
        cause == (int)CAUSE_RETIRING || (cause >= (int)CAUSE_TAKEN && cause <= (int)CAUSE_L1);
    uint64_t misses =
        costs.of[METRIC_L1D_MISSES] + costs.of[METRIC_L2_MISSES] + costs.of[METRIC_L3_MISSES];
    if (ratio((double)line->cycles, total) < 0.05)
        say(sentences, "No line stands out, so look for a costly caller in the call stacks.");
    else if (3 * costs.of[cause] < line->cycles)
        say(sentences, "No one cause stands out there; --what-if shows which limit matters most.");
    else if (is_miss && 2 * costs.of[METRIC_CONFLICTS] > misses)
        say(sentences, "Most of its misses are conflicts: pad the rows, so that the stride is no "
                       "power of two.");
    else if (is_arithmetic && machine->roofs.vector_bits && costs.of[METRIC_FLOPS] &&
             !costs.of[METRIC_VECTOR])
        say(sentences,
            "Its arithmetic is scalar: vectorise it, and split any running sum in several.");
    else
        say(sentences, "%s", causes[cause].advice);
    if (lacks_lines(machine, line->function->file))
        say(sentences, "For source lines, build it with -g, or install its debug package.");
}

char **verdict_sentences(const struct results *results, const struct machine_result *machine)
{
    g_autoptr(GStrvBuilder) sentences = g_strv_builder_new();
    if (results->slept_seconds > machine->seconds / 2)
        say(sentences, "It was asleep for %.0f%% of the time; what follows is of the rest.",
            100 * results->slept_seconds / machine->seconds);
    if (machine->lines->len)
        say_line(sentences, machine);
    else
        say(sentences, "No instruction was counted.");
    if (results->what_ifs && results->what_ifs->len && machine == results->machines) {
        const struct what_if *best = &g_array_index(results->what_ifs, struct what_if, 0);
        if (result_time_saved(results, best) < 0.01)
            say(sentences, "None of the limits that were lifted saves 1%% of the time.");
        else
            say(sentences,
                "Of the limits that were lifted, the most is saved with %s: %.0f%% of the time.",
                best->label, 100 * result_time_saved(results, best));
    }
    return g_strv_builder_end(sentences);
}

char *verdict_region(const struct results *results)
{
    const struct region_result *region = &results->region;
    if (!region->is_limited)
        return NULL;
    g_autoptr(GStrvBuilder) parts = g_strv_builder_new();
    g_autofree char *functions = region->functions ? g_strjoinv(" or ", region->functions) : NULL;
    if (region->has_markers)
        say(parts, "between the markers");
    if (functions)
        say(parts, "within %s", functions);
    if (region->skip)
        say(parts, "after %s instructions", format_count(region->skip).text);
    if (region->max)
        say(parts, "up to %s", format_count(region->max).text);
    say(parts, "%s of the program's instructions",
        format_percent(ratio((double)results->instructions, (double)region->program_instructions))
            .text);
    g_auto(GStrv) texts = g_strv_builder_end(parts);
    return g_strjoinv(", ", texts);
}

char *verdict_power(const struct results *results, const struct machine_result *machine)
{
    GString *out = g_string_new("");
    g_string_printf(out,
                    "A core that does this work draws an estimated %.3g W at %.2f V, without DRAM.",
                    machine->energy.core_watts, machine->energy.volts);
    uint64_t cores = energy_cores_within(&machine->energy, results->power_budget_watts);
    if (results->power_budget_watts > 0)
        g_string_append_printf(out, " Within %g W, %s can run at once; the chip has %u.",
                               results->power_budget_watts, format_count(cores).text,
                               machine->cores);
    if (results->power_budget_watts > 0 && cores < machine->cores)
        g_string_append_printf(out, " So %.0f%% of its cores stay dark.",
                               100 - 100.0 * (double)cores / machine->cores);
    return g_string_free(out, false);
}
