#include "memory/next_line.h"

#include <glib.h>

struct next_line {
    struct cputwin_prefetcher base;
    struct prefetch_run run;
    unsigned flags;
};

static void train(struct cputwin_prefetcher *base, const struct cputwin_request *request,
                  struct cputwin_port *port)
{
    const struct next_line *prefetcher = (struct next_line *)base;
    prefetch_issue(port, request->address, prefetcher->run, prefetcher->flags);
}

struct cputwin_prefetcher *next_line_new(uint32_t lines, unsigned line_shift, unsigned flags)
{
    struct next_line *prefetcher = g_new(struct next_line, 1);
    *prefetcher = (struct next_line){{train, g_free}, {INT64_C(1) << line_shift, 1, lines}, flags};
    return &prefetcher->base;
}
