/* sweep_charts.h: the figures of a sweep's page. */
#pragma once

#include "sweep/sweep.h"

/* Each takes an outcome for every design of the sweep, and adds <figure> elements. */

/* A curve against each varied number; and bars, for what is not a number. */
void sweep_chart_speedups(GString *out, const struct sweep *sweep, const struct outcome *outcomes);

/* With `is_relative`, the times and energies are ratios to the baseline's. */
void sweep_chart_frontier(GString *out, const struct sweep *sweep, const struct outcome *outcomes,
                          bool is_relative);
