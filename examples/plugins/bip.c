/* bip.c: a replacement policy, bimodal insertion (Qureshi and others, ISCA 2007).
 *
 * It is LRU, except that all but one new line in `period` are the next to go unless they are used
 * again first. So part of a loop that is too large for the cache stays in it.
 *
 *     cc -O2 -shared -fPIC $(pkg-config --cflags cputwin) -o bip.so bip.c
 *     cputwin run -m cortex-a72 --set l2.replacement=./bip.so -- ./program
 */
#include <cputwin_plugin.h>
#include <stdlib.h>

struct bip {
    struct cputwin_replacement base;
    uint64_t ways, period, fills, clock;
    uint64_t last_use[]; /* by set, then by way */
};

static uint32_t choose(struct cputwin_replacement *base, const struct cputwin_set *set,
                       const struct cputwin_request *request)
{
    (void)request;
    struct bip *self = (struct bip *)base;
    const uint64_t *last_use = &self->last_use[set->index * self->ways];
    uint32_t victim = set->first_way;
    for (uint32_t way = set->first_way; way < set->end_way; way++)
        if (last_use[way] < last_use[victim])
            victim = way;
    return victim;
}

static void fill(struct cputwin_replacement *base, uint32_t set, uint32_t way,
                 const struct cputwin_request *request)
{
    (void)request;
    struct bip *self = (struct bip *)base;
    self->last_use[set * self->ways + way] = ++self->fills % self->period ? 0 : ++self->clock;
}

static void hit(struct cputwin_replacement *base, uint32_t set, uint32_t way,
                const struct cputwin_request *request)
{
    (void)request;
    struct bip *self = (struct bip *)base;
    self->last_use[set * self->ways + way] = ++self->clock;
}

static struct cputwin_replacement *create(struct cputwin_setup *setup)
{
    struct bip *self = calloc(1, sizeof *self + sizeof(uint64_t) * setup->sets * setup->ways);
    if (self)
        *self = (struct bip){
            {choose, fill, hit, free}, setup->ways, (uint64_t)setup->parameters[0], 0, 0};
    return (struct cputwin_replacement *)self;
}

CPUTWIN_REPLACEMENT(create, CPUTWIN_COUNT("period", 31, 1, 1 << 20));
