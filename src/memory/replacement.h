/* replacement.h: which entry of a set makes way, under a policy other than LRU.
 *
 * LRU is what a table does by itself. Every other policy, built in or not, is a struct
 * cputwin_replacement. Empty entries go first.
 */
#pragma once

#include "memory/table.h"

#include <cputwin_plugin.h>

struct replacer {
    struct cputwin_replacement *policy;
    const struct plugin *plugin;     /* NULL for a built-in policy */
    struct cputwin_request *request; /* the one that is being served */
    unsigned line_shift;
};

/* Gives a cache's table the policy of `spec`, which table_free ends. */
void replacement_init(struct table *table, const struct cache_spec *spec, unsigned line_shift,
                      struct cputwin_request *request);
void replacement_free(struct replacer *replacer);

/* The entry among `ways` of set `index` that is to take `key`. */
struct entry *replacement_choose(struct table *table, uint32_t index, struct span ways,
                                 uint64_t key);

/* Whether the policy must be told of each use, with the second. */
bool replacement_sees_hits(const struct table *table);
void replacement_hit(struct table *table, const struct entry *entry);
