#include "memory/replacement.h"

#include "machine/plugin.h"
#include "memory/policies.h"

#define NO_WAY UINT32_MAX

static struct cputwin_replacement *policy_new(const struct table *table,
                                              const struct cache_spec *spec)
{
    switch ((enum replacement)spec->replacement) {
    case REPLACE_TREE:
        return tree_policy_new();
    case REPLACE_RANDOM:
        return random_policy_new();
    case REPLACE_RRIP:
        return rrip_policy_new(table->sets, table->ways);
    case REPLACE_PLUGIN:
        return plugin_create(spec->plugin);
    default:
        return NULL;
    }
}

void replacement_init(struct table *table, const struct cache_spec *spec, unsigned line_shift,
                      struct cputwin_request *request)
{
    struct replacer replacer = {policy_new(table, spec), spec->plugin, request, line_shift};
    table->replacer = replacer.policy ? g_memdup2(&replacer, sizeof replacer) : NULL;
}

void replacement_free(struct replacer *replacer)
{
    POLICY_DESTROY(replacer->policy);
    g_free(replacer);
}

static uint32_t first_empty(const struct entry *entries, struct span ways)
{
    const struct entry *entry = entries + ways.first;
#pragma GCC unroll 4
    for (const struct entry *end = entry + ways.count; entry != end; entry++)
        if (!entry->tag)
            return (uint32_t)(entry - entries);
    return NO_WAY;
}

static uint32_t ask_policy(const struct table *table, const struct entry *entries, uint32_t index,
                           struct span ways)
{
    const struct replacer *replacer = table->replacer;
    struct cputwin_set set = {
        index,        ways.first,      ways.first + ways.count,
        table->clock, sizeof *entries, (const char *)entries + offsetof(struct entry, stamp)};
    uint32_t way = replacer->policy->choose(replacer->policy, &set, replacer->request);
    if (likely(way - ways.first < ways.count))
        return way;
    plugin_fault(replacer->plugin,
                 "chose way %u of set %u, where only ways %u to %u may be replaced", way, index,
                 ways.first, ways.first + ways.count - 1);
    return ways.first;
}

struct entry *replacement_choose(struct table *table, uint32_t index, struct span ways,
                                 uint64_t key)
{
    const struct replacer *replacer = table->replacer;
    struct entry *entries = &table->entries[(size_t)index * table->ways];
    replacer->request->address = key << replacer->line_shift;
    uint32_t way = first_empty(entries, ways);
    if (way == NO_WAY)
        way = ask_policy(table, entries, index, ways);
    if (replacer->policy->fill)
        replacer->policy->fill(replacer->policy, index, way, replacer->request);
    return &entries[way];
}

bool replacement_sees_hits(const struct table *table)
{
    return table->replacer && table->replacer->policy->hit;
}

void replacement_hit(struct table *table, const struct entry *entry)
{
    const struct replacer *replacer = table->replacer;
    uint32_t place = (uint32_t)(entry - table->entries);
    replacer->request->address = (entry->tag - 1) << replacer->line_shift;
    replacer->policy->hit(replacer->policy, place / table->ways, place % table->ways,
                          replacer->request);
}
