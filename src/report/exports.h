/* exports.h: a run's profile in other programs' formats. The caller frees each text.
 *
 * Kanata needs the pipeline log, and the others an exact profile. Only CSV has every machine.
 */
#pragma once

#include "sim/results.h"

char *export_callgrind(const struct results *results);
char *export_folded(const struct results *results);
char *export_kanata(const struct results *results);
char *export_csv(const struct results *results);
