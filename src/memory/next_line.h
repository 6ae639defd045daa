/* next_line.h: a tagged next-line prefetcher, for instructions or data.
 *
 * A miss, or the first use of a prefetched line, asks for the lines that follow it.
 */
#pragma once

#include "memory/prefetch_run.h"

/* `flags` are those of each request. */
struct cputwin_prefetcher *next_line_new(uint32_t lines, unsigned line_shift, unsigned flags);
