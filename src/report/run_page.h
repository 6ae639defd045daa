/* run_page.h: one offline page that explains a run. It needs an exact profile.
 *
 * It is about the first machine, but for a last part that sets all side by side. Its size has a
 * bound, however large the program is, and all text stays text.
 */
#pragma once

#include "sim/results.h"

/* The caller frees it. */
char *run_page(const struct results *results);
