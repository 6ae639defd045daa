/* region.h: a region prefetcher, which learns which lines of an aligned region are used together.
 *
 * The first miss in a region opens it. When it closes, its footprint is filed under the
 * instruction and the line that opened it. The next region opened in the same way gets the lines
 * that the last two such footprints had in common.
 */
#pragma once

#include "memory/prefetch_run.h"

struct cputwin_prefetcher *region_prefetcher_new(const struct prefetch_spec *spec,
                                                 unsigned line_shift);
