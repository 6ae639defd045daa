/* sampling_view.h: the words for a run with --sample, which every report shares. */
#pragma once

#include "report/format.h"
#include "sim/results.h"

/* What was timed and what is estimated; NULL without --sample. The caller frees it. */
char *sampling_notice(const struct results *results);

/* "±1.3%", rounded up. */
struct short_text sampling_margin(double share);
