#include "profile/costs.h"

#include <glib.h>

const struct metric_names metric_names[METRIC_COUNT] = {
#define X(id, key, category, words) [CAUSE_##id] = {key, NULL, words},
    CAUSES(X)
#undef X
        [METRIC_KERNEL] = {"kernel", NULL, "page faults and system calls"},
#define X(id, key, name, label) [METRIC_##id] = {key, name, label},
    WORK_METRICS(X) OP_EVENTS(X)
#undef X
};

uint64_t costs_cycles(const struct costs *costs)
{
    uint64_t cycles = 0;
    for (size_t metric = 0; metric <= METRIC_KERNEL; metric++)
        cycles += costs->of[metric];
    return cycles;
}

enum metric costs_main_cause(const struct costs *costs)
{
    enum metric stall = CAUSE_RETIRING + 1;
    for (enum metric metric = stall; metric <= METRIC_KERNEL; metric++)
        stall = costs->of[metric] > costs->of[stall] ? metric : stall;
    return 2 * costs->of[stall] > costs->of[CAUSE_RETIRING] ? stall : (enum metric)CAUSE_RETIRING;
}

void costs_add(struct costs *sum, const struct costs *more)
{
    for (size_t metric = 0; metric < METRIC_COUNT; metric++)
        sum->of[metric] += more->of[metric];
}

void costs_add_work(struct costs *costs, const struct instruction *instruction, uint64_t runs)
{
    costs->of[METRIC_INSTRUCTIONS] += runs;
    costs->of[METRIC_VECTOR] += runs * instruction->is_vector;
    costs->of[METRIC_MULTIPLIES] += runs * instruction->multiplies;
    costs->of[METRIC_FLOPS] += runs * instruction->flops;
    costs->of[METRIC_SINGLE_FLOPS] += runs * instruction->flops * instruction->is_single;
}

struct tally {
    uint64_t present;   /* a bit for each metric */
    uint64_t amounts[]; /* in the order of those */
};

/* Not the compiler's, which is a call on most hosts' baseline. */
static int count_bits(uint64_t bits)
{
    int count = 0;
    for (; bits; bits &= bits - 1)
        count++;
    return count;
}

void tally_add(struct tally **tally, enum metric metric, uint64_t amount)
{
    G_STATIC_ASSERT(METRIC_COUNT <= 64);
    if (!amount)
        return;
    uint64_t present = *tally ? (*tally)->present : 0, bit = UINT64_C(1) << metric;
    int index = count_bits(present & (bit - 1));
    if (!(present & bit)) {
        int count = count_bits(present);
        *tally = g_realloc(*tally, sizeof **tally + (count + 1) * sizeof(uint64_t));
        for (int i = count; i > index; i--)
            (*tally)->amounts[i] = (*tally)->amounts[i - 1];
        (*tally)->amounts[index] = 0;
        (*tally)->present = present | bit;
    }
    (*tally)->amounts[index] += amount;
}

void tally_add_costs(struct tally **tally, const struct costs *costs)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        tally_add(tally, metric, costs->of[metric]);
}

struct costs tally_costs(const struct tally *tally)
{
    struct costs costs = {0};
    size_t index = 0;
    for (uint64_t left = tally ? tally->present : 0; left; left &= left - 1)
        costs.of[__builtin_ctzll(left)] = tally->amounts[index++];
    return costs;
}
