/* sampling.h: timing only windows of a long run.
 *
 * Each thread goes round: a lead-in and a window, both timed, and then a gap. In the gap it only
 * warms the caches and predictors, and its clock and counts move at the window's rates. So the
 * figures are what the program's own clock showed. Lengths are in steps: instructions, and the
 * transfers of string instructions. Gaps start short, and each has a random length.
 */
#pragma once

#include "sim/results.h"

enum { SAMPLING_MIN_WINDOW = 1000, SAMPLING_WINDOWS_PER_PERIOD = 6 /* at least */ };

struct sampling_options {
    bool is_on;
    uint64_t period, window; /* 0 to have it chosen */
    uint64_t seed;
};

struct simulation;

/* Call once the profiles are in the results. It makes them agree with the totals. */
void sampling_report(const struct simulation *simulation, struct results *results);
