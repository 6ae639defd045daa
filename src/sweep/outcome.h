/* outcome.h: what designs are compared by. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The numbers are NAN for a design that failed. */
struct outcome {
    double seconds, joules;
    double speedup;      /* over the baseline: the first design that has a time */
    bool is_on_frontier; /* no other is as good in both time and energy, and better in one */
};

/* Fills in the rest from the times and energies. */
void outcomes_rank(struct outcome *outcomes, size_t count);
