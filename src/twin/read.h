/* read.h: a results file, as probe/json.c writes it, back into results.
 *
 * Whatever it returns is sound: a finding that is not inconclusive has a value, curves rise in x,
 * and matrices are full. Only `parameters` and `isa` are required, and unknown fields are ignored.
 */
#pragma once

#include "base/error.h"
#include "probe/results.h"

/* "-" is standard input. */
struct probe_results *probe_results_read(const char *path, GError **error);

typedef struct probe_results probe_results_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(probe_results_t, probe_results_free)
