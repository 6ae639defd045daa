/* prefetch_run.h: what the built-in prefetchers have in common. */
#pragma once

#include "machine/memory_spec.h"

#include <cputwin_plugin.h>

/* Steps `first` to `last` of `stride` bytes. An empty run has last < first. */
struct prefetch_run {
    int64_t stride;
    uint32_t first, last;
};

#define NO_PREFETCH ((struct prefetch_run){.first = 1})

static inline void prefetch_issue(struct cputwin_port *port, uint64_t address,
                                  struct prefetch_run run, unsigned flags)
{
    for (uint32_t step = run.first; step <= run.last; step++)
        port->prefetch(port, address + (uint64_t)run.stride * step, flags);
}

/* Tells instructions apart, and the load of one from its store. */
static inline uint64_t prefetch_site(const struct cputwin_request *request)
{
    return request->pc << 1 | (request->cause == CPUTWIN_CAUSE_STORE);
}
