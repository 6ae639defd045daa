/* text.h: the one-screen report, with a column for each machine. */
#pragma once

#include "sim/results.h"

/* The caller frees it. */
char *report_text(const struct results *results, bool explains);
