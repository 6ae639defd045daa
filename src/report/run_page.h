/* run_page.h: one offline page that explains a run. It needs an exact profile. */
#pragma once

#include "sim/results.h"

/* The caller frees it. */
char *run_page(const struct results *results);
