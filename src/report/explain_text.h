/* explain_text.h: the parts of a run's report that are asked for, within WRAP_COLUMNS. */
#pragma once

#include "sim/results.h"

/* For each machine: the top-down tree, functions, lines, caches, roofline, energy and verdict. */
void explain_text(GString *out, const struct results *results);

/* Single parts, for each machine. */
void explain_text_caches(GString *out, const struct results *results);
void explain_text_energy(GString *out, const struct results *results);

void explain_text_what_ifs(GString *out, const struct results *results);
