/* check.h: rules that span several keys. Each names the value, its place and a remedy. */
#pragma once

#include "machine/machine.h"

/* A fully associative structure is searched entry by entry when it misses. */
enum { MAX_FULLY_ASSOCIATIVE = 65536 };

const struct setting *check_setting(const struct machine *machine, const char *group,
                                    const char *field);

/* Of two values in conflict, the one given last is the one to point at. */
const char *check_later_location(const struct setting *a, const struct setting *b);

/* `total` counts bytes or entries, and one entry is `entry_size` of them. */
bool check_sets(const struct machine *machine, const char *group, const char *field, uint32_t total,
                uint32_t ways, uint32_t entry_size, GError **error);

bool check_order(const struct machine *machine, const char *low_key, uint32_t low,
                 const char *high_key, uint32_t high, GError **error);
