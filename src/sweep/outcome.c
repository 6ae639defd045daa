#include "sweep/outcome.h"

#include <glib.h>
#include <math.h>

static int by_time_then_energy(const void *left, const void *right)
{
    const struct outcome *a = *(struct outcome *const *)left, *b = *(struct outcome *const *)right;
    double difference = a->seconds != b->seconds ? a->seconds - b->seconds : a->joules - b->joules;
    return (difference > 0) - (difference < 0);
}

void outcomes_rank(struct outcome *outcomes, size_t count)
{
    g_autoptr(GPtrArray) ranked = g_ptr_array_new();
    const struct outcome *baseline = NULL, *last = NULL;
    for (struct outcome *outcome = outcomes; outcome < outcomes + count; outcome++) {
        bool has_time = outcome->seconds > 0;
        baseline = baseline || !has_time ? baseline : outcome;
        outcome->speedup = has_time ? baseline->seconds / outcome->seconds : NAN;
        outcome->is_on_frontier = false;
        if (has_time && !isnan(outcome->joules))
            g_ptr_array_add(ranked, outcome);
    }
    g_ptr_array_sort(ranked, by_time_then_energy);
    for (unsigned i = 0; i < ranked->len; i++) {
        struct outcome *outcome = ranked->pdata[i];
        outcome->is_on_frontier =
            !last || outcome->joules < last->joules ||
            (outcome->joules == last->joules && outcome->seconds == last->seconds);
        last = outcome->is_on_frontier ? outcome : last;
    }
}
