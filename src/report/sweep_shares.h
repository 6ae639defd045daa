/* sweep_shares.h: what each of a study's factors is worth, for a terminal, a page and JSON.
 *
 * Each takes an outcome for every design, and gives nothing if there are no factors or one failed.
 */
#pragma once

#include "sweep/sweep.h"

void sweep_shares_text(GString *out, const struct sweep *sweep, const struct outcome *outcomes);

/* A <figure>. Returns whether there is one. */
bool sweep_shares_figure(GString *out, const struct sweep *sweep, const struct outcome *outcomes);

/* `workload` is NULL for the means. */
void sweep_shares_json(json_t *list, const struct sweep *sweep, const struct outcome *outcomes,
                       const char *workload);
