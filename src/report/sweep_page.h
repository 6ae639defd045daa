/* sweep_page.h: a sweep as one HTML page: speed-ups, the time-energy frontier, and every point. */
#pragma once

#include "sweep/sweep.h"

/* The caller frees it. */
char *sweep_page(const struct sweep *sweep);
