/* one_bit.c: a branch is predicted to go the way it went last time. */
#include "predict/direction.h"

struct one_bit {
    struct cputwin_predictor direction;
    unsigned shift;
    uint32_t mask;
    bool outcomes[];
};

static bool predict(struct cputwin_predictor *direction, uint64_t pc, bool taken,
                    uint64_t target_pc)
{
    (void)target_pc;
    struct one_bit *table = (struct one_bit *)direction;
    bool *outcome = &table->outcomes[pc >> table->shift & table->mask];
    bool prediction = *outcome;
    *outcome = taken;
    return prediction;
}

struct cputwin_predictor *one_bit_new(const struct machine *machine, const struct history *history)
{
    (void)history;
    uint32_t entries = machine->front.counters.entries;
    struct one_bit *table = g_malloc0(sizeof *table + entries * sizeof(bool));
    *table = (struct one_bit){
        {.predict = predict, .destroy = g_free}, branch_address_shift(machine), entries - 1};
    return &table->direction;
}
