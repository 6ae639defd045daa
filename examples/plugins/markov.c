/* markov.c: a prefetcher (after Joseph and Grunwald, ISCA 1997).
 *
 * It remembers which miss followed each, so it runs ahead of a linked list from the second walk on.
 *
 *     cc -O2 -shared -fPIC $(pkg-config --cflags cputwin) -o markov.so markov.c
 *     cputwin run -m cortex-a72 --set prefetch.plugin=./markov.so -- ./program
 */
#include <cputwin_plugin.h>
#include <stdlib.h>

enum { ENTRIES, DEPTH }; /* as declared below */

struct markov {
    struct cputwin_prefetcher base;
    uint64_t line_bytes, index_mask, depth, previous;
    struct link {
        uint64_t line, next;
    } links[];
};

static void train(struct cputwin_prefetcher *base, const struct cputwin_request *request,
                  struct cputwin_port *port)
{
    struct markov *self = (struct markov *)base;
    uint64_t line = request->address / self->line_bytes;
    self->links[self->previous & self->index_mask] = (struct link){self->previous, line};
    self->previous = line;

    for (uint64_t step = 0; step < self->depth; step++) {
        const struct link *link = &self->links[line & self->index_mask];
        if (link->line != line)
            break;
        line = link->next;
        port->prefetch(port, line * self->line_bytes, CPUTWIN_INTO_L1 | CPUTWIN_IF_IDLE);
    }
}

static struct cputwin_prefetcher *create(struct cputwin_setup *setup)
{
    size_t entries = (size_t)setup->parameters[ENTRIES];
    struct markov *self = calloc(1, sizeof *self + entries * sizeof *self->links);
    if (self)
        *self = (struct markov){{.train = train, .destroy = free},
                                setup->line_bytes,
                                entries - 1,
                                (uint64_t)setup->parameters[DEPTH],
                                0};
    return (struct cputwin_prefetcher *)self;
}

CPUTWIN_PREFETCHER(create, CPUTWIN_POWER_OF_TWO("entries", 1 << 20, 1, 1 << 24),
                   CPUTWIN_COUNT("depth", 4, 0, 64));
