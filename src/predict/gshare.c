/* gshare.c: global history XOR address chooses a counter (McFarling, 1993). */
#include "predict/direction.h"

struct gshare {
    struct cputwin_predictor direction;
    unsigned shift;
    unsigned history_shift; /* a short history goes over the index's upper bits */
    uint32_t mask, outcomes;
    int8_t counters[];
};

static bool predict(struct cputwin_predictor *direction, uint64_t pc, bool taken,
                    uint64_t target_pc)
{
    (void)target_pc;
    struct gshare *table = (struct gshare *)direction;
    uint64_t index = (pc >> table->shift ^ table->outcomes << table->history_shift) & table->mask;
    table->outcomes = table->outcomes << 1 | taken;
    return two_bit_predict(&table->counters[index], taken);
}

struct cputwin_predictor *gshare_new(const struct machine *machine, const struct history *history)
{
    (void)history;
    const struct counters_spec *spec = &machine->front.counters;
    struct gshare *table = g_malloc0(sizeof *table + spec->entries);
    *table = (struct gshare){
        .direction = {.predict = predict, .destroy = g_free},
        .shift = branch_address_shift(machine),
        .history_shift = floor_log2(spec->entries) - spec->history,
        .mask = spec->entries - 1,
    };
    return &table->direction;
}
