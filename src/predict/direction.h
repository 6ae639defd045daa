/* direction.h: the built-in predictors of conditional branches.
 *
 * Each is a struct cputwin_predictor, as a plug-in's is. It learns an outcome at once, where
 * hardware would wait for the branch to resolve.
 */
#pragma once

#include "predict/history.h"

#include <cputwin_plugin.h>

/* `history` is kept up to date for as long as the predictor lives. */
typedef struct cputwin_predictor *direction_maker(const struct machine *machine,
                                                  const struct history *history);

direction_maker not_taken_new, backward_taken_new, one_bit_new, two_bit_new, two_level_new,
    gshare_new, perceptron_new, tage_new, tage_sc_l_new, perfect_new;

/* Counts within -limit to limit - 1. From 0 up, a counter says taken. */
static inline void nudge(int8_t *counter, bool up, int limit)
{
    int next = *counter + (up ? 1 : -1);
    *counter = (int8_t)CLAMP(next, -limit, limit - 1);
}

/* Reads a two-bit counter, then trains it. Zeroed memory reads as weakly taken. */
static inline bool two_bit_predict(int8_t *counter, bool taken)
{
    bool prediction = *counter >= 0;
    nudge(counter, taken, 2);
    return prediction;
}
