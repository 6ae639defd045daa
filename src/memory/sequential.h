/* sequential.h: a stream prefetcher, which follows misses up or down through nearby lines.
 *
 * Unlike the stride prefetcher it ignores which instruction missed, so unrolled loops and uneven
 * steps do not hide a stream. It starts after two steps one way, and then doubles its lead each
 * step. It works in virtual addresses.
 */
#pragma once

#include "memory/prefetch_run.h"

struct cputwin_prefetcher *sequential_new(const struct prefetch_spec *spec, unsigned line_shift);
