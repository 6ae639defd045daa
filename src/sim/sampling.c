/* sampling.c: what a sampled run reports: its margins, and a profile that agrees with its totals.
 */
#include "sim/sampling.h"

#include "sim/state.h"

#include <math.h>

/* Windows find the caches and predictors not quite as they would be. This share of the gaps' cycles
 * allows for that; it is fitted to a compiler, the worst case that was found. */
static const double warming_allowance = 0.015;

/* Student's t for 95%, within 1% from two degrees of freedom up. */
static double student_t(double freedom)
{
    return 1.96 + (2.37 + (2.82 + 3.6 / freedom) / freedom) / freedom;
}

/* Where a few gaps make most of the variance, it is itself uncertain, as if from a few windows. */
static double margin_of(const struct doubt *doubt)
{
    double freedom = ratio(3 * doubt->variance * doubt->variance, doubt->squared_variances);
    return student_t(MAX(freedom, 2)) * sqrt(doubt->variance) +
           warming_allowance * doubt->skipped_cycles;
}

static uint64_t scaled(uint64_t count, double factor)
{
    return (uint64_t)llround((double)count * factor);
}

/* Rounds so that the outputs sum to the scaled sum of the inputs. */
struct scaler {
    double factor;
    uint64_t taken, given;
};

static uint64_t scale(struct scaler *scaler, uint64_t amount)
{
    uint64_t before = scaler->given;
    scaler->taken += amount;
    scaler->given = scaled(scaler->taken, scaler->factor);
    return scaler->given - before;
}

static struct scaler scaler_to(uint64_t wanted, uint64_t present)
{
    return (struct scaler){ratio((double)wanted, (double)present), 0, 0};
}

static bool is_estimated_count(enum metric metric)
{
    return metric >= METRIC_L1_BYTES && metric != METRIC_PAGE_FAULTS;
}

static void scale_costs(struct costs *costs, struct scaler *cycles, double factor)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (metric < METRIC_KERNEL)
            costs->of[metric] = scale(cycles, costs->of[metric]);
        else if (is_estimated_count(metric))
            costs->of[metric] = scaled(costs->of[metric], factor);
    }
}

static uint64_t user_cycles(const struct function_result *function)
{
    return function->cycles - function->costs.of[METRIC_KERNEL];
}

static void scale_function(struct function_result *function, struct scaler *all, bool is_exact)
{
    uint64_t before = user_cycles(function), after = scale(all, before);
    struct scaler own = scaler_to(after, before);
    struct costs sum = {0};
    for (unsigned i = 0; i < function->code->len; i++) {
        struct tally **tally = &g_array_index(function->code, struct instruction_result, i).tally;
        struct costs costs = tally_costs(*tally);
        scale_costs(&costs, &own, all->factor);
        g_clear_pointer(tally, g_free);
        tally_add_costs(tally, &costs);
        costs_add(&sum, &costs);
    }
    function->cycles += after - before;
    if (is_exact && function->code->len)
        function->costs = sum;
}

static int hottest_first(const void *left, const void *right)
{
    uint64_t a = ((const struct function_result *)left)->cycles;
    uint64_t b = ((const struct function_result *)right)->cycles;
    return (a < b) - (a > b);
}

/* A function's nodes share its cycles as they did before. */
static void scale_stacks(struct machine_result *machine, size_t function_count)
{
    struct stack_result *nodes = (struct stack_result *)(void *)machine->stacks->data;
    g_autofree struct scaler *scalers = g_new0(struct scaler, function_count);
    for (unsigned i = 0; i < machine->stacks->len; i++)
        scalers[nodes[i].function->id].taken += nodes[i].cycles;
    for (unsigned i = 0; i < machine->functions->len; i++) {
        const struct function_result *own =
            &g_array_index(machine->functions, struct function_result, i);
        scalers[own->function->id] = scaler_to(own->cycles, scalers[own->function->id].taken);
    }
    for (unsigned i = 0; i < machine->stacks->len; i++)
        nodes[i].inclusive_cycles = nodes[i].cycles =
            scale(&scalers[nodes[i].function->id], nodes[i].cycles);
    for (unsigned i = machine->stacks->len; i--;)
        if (nodes[i].parent != NO_PARENT)
            nodes[nodes[i].parent].inclusive_cycles += nodes[i].inclusive_cycles;
}

static void scale_calls(struct machine_result *machine, double factor)
{
    for (unsigned i = 0; i < machine->calls->len; i++)
        scale_costs(&g_array_index(machine->calls, struct call_result, i).costs,
                    &(struct scaler){factor, 0, 0}, factor);
}

/* A window's code was weighted by the gap before it, to a whole number. The totals also have each
 * thread's last gap. */
static void scale_profile(const struct results *results, struct machine_result *machine)
{
    struct function_result *functions = (struct function_result *)(void *)machine->functions->data;
    uint64_t weighted = 0;
    for (unsigned i = 0; i < machine->functions->len; i++)
        weighted += user_cycles(&functions[i]);
    struct scaler all = scaler_to(machine->figures.counts.cycles, weighted);
    double whole =
        ratio((double)machine->figures.cycles, (double)(weighted + machine->figures.kernel_cycles));
    machine->costs = (struct costs){0};
    for (struct function_result *own = functions; own < functions + machine->functions->len;
         own++) {
        uint64_t callees = own->inclusive_cycles - min_u64(own->cycles, own->inclusive_cycles);
        scale_function(own, &all, results->is_exact);
        costs_add(&machine->costs, &own->costs);
        if (results->is_exact)
            own->inclusive_cycles =
                min_u64(own->cycles + scaled(callees, whole), machine->figures.cycles);
    }
    g_array_sort(machine->functions, hottest_first);
    g_array_unref(machine->lines);
    machine->lines = lines_gather(machine->functions);
    if (results->is_exact) {
        scale_stacks(machine, results->functions->len);
        scale_calls(machine, all.factor);
    }
}

/* Only timed accesses were seen, so they are scaled as the transfers between cores were. */
static void scale_shared_lines(struct results *results, const struct doubt *doubt)
{
    double transfers = (double)results->machines[0].figures.counts.transfers;
    double factor = MAX(ratio(transfers, transfers - doubt->skipped_lines), 1);
    for (unsigned i = 0; i < results->shared_lines->len; i++) {
        struct shared_line *line = &g_array_index(results->shared_lines, struct shared_line, i);
        line->misses = scaled(line->misses, factor);
        line->true_misses = scaled(line->true_misses, factor);
        line->cycles = scaled(line->cycles, factor);
        for (unsigned u = 0; u < line->uses->len; u++) {
            struct line_use *use = &g_array_index(line->uses, struct line_use, u);
            use->loads = scaled(use->loads, factor);
            use->stores = scaled(use->stores, factor);
        }
    }
}

static void warn(struct results *results)
{
    const double wide = 0.05;
    const struct machine_result *first = results->machines;
    if (results_margin(first) > wide)
        results_warn(results,
                     "the windows differed so much that the cycles are known only within %.0f%%: "
                     "lower --sample-period, or leave out --sample",
                     100 * results_margin(first));
    if (first->threads->len > 1)
        results_warn(results,
                     "between windows the threads kept their latest pace whatever the others did, "
                     "which the interval does not cover");
}

void sampling_report(const struct simulation *simulation, struct results *results)
{
    const struct sampling_options *options = &simulation->options.sampling;
    const struct sampler *sampler = &simulation->sampler;
    if (!options->is_on)
        return;
    uint64_t skipped = sampler->skipped_steps - sampler->skipped_transfers;
    results->sampling = (struct sampling_result){
        .is_on = true,
        .is_estimate = sampler->skipped_steps > 0,
        .period = sampler_period(simulation, results->instructions),
        .window = sampler_window(options),
        .seed = options->seed,
        .windows = sampler->windows,
        .timed_instructions = results->instructions - skipped,
        .skipped_outside = sampler->skipped_outside_steps > 0,
    };
    if (!results->sampling.is_estimate)
        return;
    for (size_t i = 0; i < simulation->count; i++)
        results->machines[i].margin_cycles = margin_of(&sampler->doubts[i]);
    for (size_t i = 0; i < simulation->profiled_count; i++)
        scale_profile(results, &results->machines[i]);
    scale_shared_lines(results, sampler->doubts);
    warn(results);
}
