/* explain_json.h: the parts of a run's JSON that say where the cycles went, and what would help. */
#pragma once

#include "report/json_values.h"
#include "sim/results.h"

/* Adds to a machine's object, which has its `caches` and `branches` already. */
void explain_json_machine(json_t *object, const struct results *results,
                          const struct machine_result *machine);

/* Adds what holds for the whole run. */
void explain_json_run(json_t *root, const struct results *results);
