/* two_level.c: recent outcomes choose a counter (Yeh and Patt, ISCA 1992).
 *
 * One history register makes it global; more are chosen by address. The address also supplies the
 * bits of the index that the history leaves.
 */
#include "predict/direction.h"

struct two_level {
    struct cputwin_predictor direction;
    unsigned shift, history_bits;
    uint32_t counter_mask, register_mask;
    int8_t *counters;
    uint32_t registers[];
};

static bool predict(struct cputwin_predictor *direction, uint64_t pc, bool taken,
                    uint64_t target_pc)
{
    (void)target_pc;
    struct two_level *table = (struct two_level *)direction;
    uint64_t address = pc >> table->shift;
    uint32_t *outcomes = &table->registers[address & table->register_mask];
    uint64_t index = (address << table->history_bits | *outcomes) & table->counter_mask;
    *outcomes = (*outcomes << 1 | taken) & ((UINT32_C(1) << table->history_bits) - 1);
    return two_bit_predict(&table->counters[index], taken);
}

struct cputwin_predictor *two_level_new(const struct machine *machine,
                                        const struct history *history)
{
    (void)history;
    const struct counters_spec *spec = &machine->front.counters;
    struct two_level *table =
        g_malloc0(sizeof *table + spec->histories * sizeof(uint32_t) + spec->entries);
    *table = (struct two_level){
        .direction = {.predict = predict, .destroy = g_free},
        .shift = branch_address_shift(machine),
        .history_bits = spec->history,
        .counter_mask = spec->entries - 1,
        .register_mask = spec->histories - 1,
        .counters = (int8_t *)&table->registers[spec->histories],
    };
    return &table->direction;
}
