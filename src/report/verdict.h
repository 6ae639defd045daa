/* verdict.h: a run's findings in sentences: where the time goes, and what to try. */
#pragma once

#include "sim/results.h"

/* The most important first. They are not yet printable. The caller frees them with g_strfreev. */
char **verdict_sentences(const struct results *results, const struct machine_result *machine);

/* What the figures cover, such as "function f, after 1,000 instructions"; NULL for the whole run.
 * The caller frees it. */
char *verdict_region(const struct results *results);

/* The estimated power of a core, and how many the budget allows. The caller frees it. */
char *verdict_power(const struct results *results, const struct machine_result *machine);

/* Two or three words for a metric that is cycles, such as "L2 hits". */
const char *verdict_cause(enum metric cause);

/* Why there is nothing to place under the roofs; a sentence without its full stop. */
const char *verdict_no_flops(const struct results *results);
