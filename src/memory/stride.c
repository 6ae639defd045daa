#include "memory/stride.h"

#include "memory/table.h"

#include <glib.h>

struct stride_stream {
    uint64_t address;
    int64_t stride;
    uint32_t lead; /* steps past `address` that have been asked for */
};

struct stride_prefetcher {
    struct cputwin_prefetcher base;
    struct table by_pc;
    unsigned line_shift;
    uint32_t distance, l1_distance;
    struct stride_stream streams[]; /* parallel to by_pc's entries */
};

static struct prefetch_run follow(struct stride_prefetcher *prefetcher, uint64_t pc,
                                  uint64_t address)
{
    struct entry *entry = table_lookup(&prefetcher->by_pc, pc);
    if (!entry) {
        entry = table_insert(&prefetcher->by_pc, pc, NULL);
        prefetcher->streams[entry - prefetcher->by_pc.entries] =
            (struct stride_stream){.address = address};
        return NO_PREFETCH;
    }
    struct stride_stream *stream = &prefetcher->streams[entry - prefetcher->by_pc.entries];
    int64_t stride = (int64_t)(address - stream->address);
    /* A small stride shows up once a line, at uneven offsets: take it as one line. */
    int64_t lines = (int64_t)((address >> prefetcher->line_shift) -
                              (stream->address >> prefetcher->line_shift));
    if (stride != stream->stride && (lines == 1 || lines == -1))
        stride = lines * (INT64_C(1) << prefetcher->line_shift);
    stream->address = address;
    if (stride != stream->stride || !stride) {
        stream->stride = stride;
        stream->lead = 0;
        return NO_PREFETCH;
    }
    uint32_t first = MAX(stream->lead, 1);
    stream->lead = MIN(2 * first, prefetcher->distance);
    return (struct prefetch_run){stride, first, stream->lead};
}

/* The nearest steps go to the L1D, and the rest to the level below, from which they move up. */
static void train(struct cputwin_prefetcher *base, const struct cputwin_request *request,
                  struct cputwin_port *port)
{
    struct stride_prefetcher *prefetcher = (struct stride_prefetcher *)base;
    struct prefetch_run run = follow(prefetcher, prefetch_site(request), request->address);
    if (run.first > run.last)
        return;
    uint32_t near = prefetcher->l1_distance;
    if (near)
        prefetch_issue(port, request->address,
                       (struct prefetch_run){run.stride, MIN(run.first, near), MIN(run.last, near)},
                       CPUTWIN_INTO_L1);
    run.first = MAX(run.first, near + 1);
    prefetch_issue(port, request->address, run, CPUTWIN_INTO_L2);
}

static void destroy(void *prefetcher)
{
    table_free(&((struct stride_prefetcher *)prefetcher)->by_pc);
    g_free(prefetcher);
}

struct cputwin_prefetcher *stride_new(const struct prefetch_spec *spec, unsigned line_shift)
{
    struct stride_prefetcher *prefetcher =
        g_malloc0(sizeof *prefetcher + spec->streams * sizeof *prefetcher->streams);
    prefetcher->base = (struct cputwin_prefetcher){train, destroy};
    table_init(&prefetcher->by_pc, spec->streams, 0);
    prefetcher->line_shift = line_shift;
    prefetcher->distance = MAX(spec->l1_distance, spec->l2_distance);
    prefetcher->l1_distance = spec->l1_distance;
    return &prefetcher->base;
}
