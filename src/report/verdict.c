#include "report/verdict.h"

#include "profile/profile.h"
#include "report/format.h"

#include <string.h>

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
    [CAUSE_DEPENDENCY] =
        {"dependencies",
         "Shorten the chain, or run several at once, as with several accumulators."},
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
    [METRIC_KERNEL] = {"kernel", "Make fewer system calls, as by buffering."},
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

/* Whether it is a line that the user could change. */
static bool is_users(const struct function *function, struct source_line line)
{
    return line.path &&
           !g_regex_match_simple("^/usr/.*include/|^/rustc/", line.path, G_REGEX_RAW, 0) &&
           !place_is_in_system_library((struct place){function->file, 0});
}

/* Of those that have a line in the user's own source; NULL if there is none. */
static const struct call_result *costliest_call(const struct machine_result *machine,
                                                const struct function *caller,
                                                const struct function *callee)
{
    const struct call_result *costliest = NULL;
    for (unsigned i = 0; i < machine->calls->len; i++) {
        const struct call_result *call = &g_array_index(machine->calls, struct call_result, i);
        if (call->caller == caller && call->callee == callee && is_users(caller, call->source) &&
            (!costliest || costs_cycles(&call->costs) > costs_cycles(&costliest->costs)))
            costliest = call;
    }
    return costliest;
}

/* The user's last call on the function's costliest stack, or NULL. */
static const struct call_result *users_call_to(const struct machine_result *machine,
                                               const struct function *function)
{
    const struct stack_result *node = NULL;
    for (unsigned i = 0; machine->stacks && i < machine->stacks->len; i++) {
        const struct stack_result *each = &g_array_index(machine->stacks, struct stack_result, i);
        if (each->function == function && (!node || each->cycles > node->cycles))
            node = each;
    }
    const struct call_result *call = NULL;
    while (node && !call && node->parent != NO_PARENT) {
        const struct function *callee = node->function;
        node = &g_array_index(machine->stacks, struct stack_result, node->parent);
        call = costliest_call(machine, node->function, callee);
    }
    return call;
}

static bool is_in_loader(const struct function *function)
{
    return place_is_in_system_library((struct place){function->file, 0}) &&
           strstr(function->file, "/ld-");
}

static bool is_mostly_page_faults(const struct machine_result *machine, const struct costs *costs)
{
    double fault_cycles = ratio((double)machine->figures.kernel[KERNEL_PAGE_FAULTS].cycles,
                                (double)machine->figures.kernel[KERNEL_PAGE_FAULTS].count);
    return 2 * fault_cycles * (double)costs->of[METRIC_PAGE_FAULTS] >
           (double)costs->of[METRIC_KERNEL];
}

/* Kinds are counted for the whole run, so this asks whether conditional branches are too few to
 * make half of these mispredicts. */
static bool is_mostly_indirect(const struct machine_result *machine, const struct costs *costs)
{
    const uint64_t *kinds = machine->figures.counts.mispredict_kinds;
    return 2 * kinds[MISPREDICT_CONDITIONAL] < costs->of[METRIC_MISPREDICTS] &&
           kinds[MISPREDICT_INDIRECT] > kinds[MISPREDICT_RETURN] + kinds[MISPREDICT_DIRECT];
}

static bool is_mostly_conflicts(const struct costs *costs)
{
    return 2 * costs->of[METRIC_CONFLICTS] >
           costs->of[METRIC_L1D_MISSES] + costs->of[METRIC_L2_MISSES] + costs->of[METRIC_L3_MISSES];
}

static const char *advise(const struct machine_result *machine, const struct costs *costs)
{
    int cause = costs_main_cause(costs);
    bool is_miss = (cause >= CAUSE_L2 && cause <= CAUSE_DRAM) || cause == CAUSE_STORES;
    bool is_arithmetic = cause == CAUSE_RETIRING || (cause >= CAUSE_TAKEN && cause <= CAUSE_L1);
    bool is_scalar =
        machine->roofs.vector_bits && costs->of[METRIC_FLOPS] && !costs->of[METRIC_VECTOR];
    uint64_t rivals =
        costs_cycles(costs) - (cause == CAUSE_RETIRING ? 0 : costs->of[CAUSE_RETIRING]);
    if (3 * costs->of[cause] < rivals)
        return "No one cause stands out there; --what-if shows which limit matters most.";
    if (is_miss && is_mostly_conflicts(costs))
        return "Most of its misses are conflicts: pad the rows, so that the stride is no power of "
               "two.";
    if (is_scalar && cause == CAUSE_DEPENDENCY)
        return "Each step waits for the one before. Split the chain in several, as with partial "
               "sums, which could also be vectorised.";
    if (is_scalar && is_arithmetic)
        return "Its arithmetic is scalar: vectorise it, and split any running sum in several.";
    if (cause == CAUSE_MISPREDICT && is_mostly_indirect(machine, costs))
        return "Its target keeps changing: group the work by target, or look the result up in a "
               "table.";
    if (cause == METRIC_KERNEL && is_mostly_page_faults(machine, costs))
        return "They are page faults: reuse memory in place of touching new pages, or ask for "
               "huge ones.";
    return causes[cause].advice;
}

static void say_caller(GStrvBuilder *sentences, const struct call_result *call)
{
    g_autofree char *file = g_path_get_basename(call->source.path);
    g_autofree char *name = format_printable(call->caller->name, 60);
    say(sentences, "Its costliest call stack comes from %s:%u, in %s.", file, call->source.number,
        name);
}

static void say_line(GStrvBuilder *sentences, const struct machine_result *machine)
{
    const struct line_result *line = &g_array_index(machine->lines, struct line_result, 0);
    struct costs costs = tally_costs(line->tally);
    enum metric cause = costs_main_cause(&costs);
    double share = ratio((double)line->cycles, (double)machine->figures.cycles);
    g_autofree char *label = line_label(line);
    g_autofree char *name =
        format_printable(line->source.inlined ? line->source.inlined : line->function->name, 60);
    say(sentences,
        "The hottest %s is %s, in %s, with %.0f%% of the cycles; %.0f%% of those go to %s.",
        line->source.own.path ? "line" : "instruction", label, name, 100 * share,
        100 * ratio((double)costs.of[cause], (double)line->cycles), metric_names[cause].label);
    const struct call_result *call =
        is_users(line->function, line->source.own) ? NULL : users_call_to(machine, line->function);
    if (call)
        say_caller(sentences, call);
    if (!call && is_in_loader(line->function))
        say(sentences, "That is the dynamic loader; --function main leaves out its start-up.");
    else if (share < 0.05)
        say(sentences, "No line stands out, so look for a costly caller in the call stacks.");
    else
        say(sentences, "%s", advise(machine, &costs));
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

const char *verdict_no_flops(const struct results *results)
{
    return g_strcmp0(results->isa, "champsim") == 0
               ? "The trace does not say which instructions are floating-point arithmetic"
               : "No hot function does floating-point arithmetic";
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
    say(parts, "%s of the %s",
        format_percent(ratio((double)results->instructions, (double)region->program_instructions))
            .text,
        region->max ? "instructions that ran" : "program's instructions");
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
