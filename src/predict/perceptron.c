/* perceptron.c: a weighted vote of recent outcomes (Jimenez and Lin, HPCA 2001).
 *
 * It can use a long history, but learns only what is linear in it: not the XOR of two branches.
 */
#include "predict/direction.h"

#include <stdlib.h>

struct perceptron {
    struct cputwin_predictor direction;
    unsigned shift;
    uint32_t mask, inputs; /* the first input is always 1, for the bias */
    int threshold;
    uint64_t outcomes;
    int8_t weights[];
};

static bool predict(struct cputwin_predictor *direction, uint64_t pc, bool taken,
                    uint64_t target_pc)
{
    (void)target_pc;
    struct perceptron *table = (struct perceptron *)direction;
    int8_t *weights = &table->weights[(pc >> table->shift & table->mask) * table->inputs];
    uint64_t inputs = table->outcomes << 1 | 1;
    int sum = 0;
    for (uint32_t i = 0; i < table->inputs; i++)
        sum += inputs >> i & 1 ? weights[i] : -weights[i];
    if ((sum >= 0) != taken || abs(sum) <= table->threshold)
        for (uint32_t i = 0; i < table->inputs; i++)
            nudge(&weights[i], (inputs >> i & 1) == taken, 128);
    table->outcomes = table->outcomes << 1 | taken;
    return sum >= 0;
}

struct cputwin_predictor *perceptron_new(const struct machine *machine,
                                         const struct history *history)
{
    (void)history;
    uint32_t entries = machine->front.perceptron.entries;
    uint32_t length = machine->front.perceptron.history;
    struct perceptron *table = g_malloc0(sizeof *table + (size_t)entries * (length + 1));
    *table = (struct perceptron){
        .direction = {.predict = predict, .destroy = g_free},
        .shift = branch_address_shift(machine),
        .mask = entries - 1,
        .inputs = length + 1,
        .threshold = (int)(1.93 * length + 14), /* the paper's best */
    };
    return &table->direction;
}
