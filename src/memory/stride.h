/* stride.h: a stride prefetcher, with one stream for each load or store instruction.
 *
 * It sees only misses and first uses of prefetched lines, in virtual addresses, and so runs
 * across page boundaries. It starts after two equal steps, and then doubles its lead each step.
 */
#pragma once

#include "memory/prefetch_run.h"

struct cputwin_prefetcher *stride_new(const struct prefetch_spec *spec, unsigned line_shift);
