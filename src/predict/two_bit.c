/* two_bit.c: saturating counters chosen by address (Smith, ISCA 1981). */
#include "predict/direction.h"

struct two_bit {
    struct cputwin_predictor direction;
    unsigned shift;
    uint32_t mask;
    int8_t counters[];
};

static bool predict(struct cputwin_predictor *direction, uint64_t pc, bool taken,
                    uint64_t target_pc)
{
    (void)target_pc;
    struct two_bit *table = (struct two_bit *)direction;
    return two_bit_predict(&table->counters[pc >> table->shift & table->mask], taken);
}

struct cputwin_predictor *two_bit_new(const struct machine *machine, const struct history *history)
{
    (void)history;
    uint32_t entries = machine->front.counters.entries;
    struct two_bit *table = g_malloc0(sizeof *table + entries);
    *table = (struct two_bit){
        {.predict = predict, .destroy = g_free}, branch_address_shift(machine), entries - 1};
    return &table->direction;
}
