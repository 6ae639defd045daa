/* bimode.c: a branch predictor (Lee, Chen and Mudge, MICRO 1997).
 *
 * Two gshare tables keep mostly taken and mostly untaken branches from spoiling each other.
 *
 *     cc -O2 -shared -fPIC $(pkg-config --cflags cputwin) -o bimode.so bimode.c
 *     cputwin run -m cortex-a72 --set branch.predictor=./bimode.so -- ./program
 */
#include <cputwin_plugin.h>
#include <stdlib.h>

enum { ENTRIES, HISTORY }; /* as declared below */

struct bimode {
    struct cputwin_predictor base;
    uint64_t pc_shift, index_mask, history_mask, outcomes;
    struct {
        int8_t choice, direction[2]; /* from -2 to 1; taken from 0 up */
    } rows[];
};

static void train(int8_t *counter, bool taken)
{
    *counter = (int8_t)(*counter + (taken ? *counter < 1 : -(*counter > -2)));
}

static bool predict(struct cputwin_predictor *base, uint64_t end_pc, bool taken, uint64_t target)
{
    (void)target;
    struct bimode *self = (struct bimode *)base;
    uint64_t pc = end_pc >> self->pc_shift;
    int8_t *choice = &self->rows[pc & self->index_mask].choice;
    bool bias = *choice >= 0;
    int8_t *direction = &self->rows[(pc ^ self->outcomes) & self->index_mask].direction[bias];
    bool guess = *direction >= 0;

    train(direction, taken);
    if (guess != taken || bias == taken) /* a choice that led to the right answer stands */
        train(choice, taken);
    self->outcomes = (self->outcomes << 1 | taken) & self->history_mask;
    return guess;
}

static struct cputwin_predictor *create(struct cputwin_setup *setup)
{
    size_t entries = (size_t)setup->parameters[ENTRIES];
    struct bimode *self = calloc(1, sizeof *self + entries * sizeof *self->rows);
    if (self)
        *self = (struct bimode){{.predict = predict, .destroy = free},
                                setup->pc_shift,
                                entries - 1,
                                (UINT64_C(1) << (int)setup->parameters[HISTORY]) - 1,
                                0};
    return (struct cputwin_predictor *)self;
}

CPUTWIN_PREDICTOR(create, CPUTWIN_POWER_OF_TWO("entries", 4096, 1, 1 << 24),
                  CPUTWIN_COUNT("history", 12, 0, 24));
