#include "machine/check.h"

#include "machine/value.h"

const struct setting *check_setting(const struct machine *machine, const char *group,
                                    const char *field)
{
    g_autofree char *key = g_strjoin(".", group, field, NULL);
    return settings_get(machine->settings, key);
}

const char *check_later_location(const struct setting *a, const struct setting *b)
{
    return a->serial > b->serial ? a->location : b->location;
}

bool check_sets(const struct machine *machine, const char *group, const char *field, uint32_t total,
                uint32_t ways, uint32_t entry_size, GError **error)
{
    const struct setting *size = check_setting(machine, group, field);
    const char *location = check_later_location(size, check_setting(machine, group, "ways"));
    if (!ways && total / entry_size > MAX_FULLY_ASSOCIATIVE)
        return fail(error, "%s: %s is %s, too large to be fully associative; set %s.ways", location,
                    size->key, size->text, group);
    uint32_t set_size = MAX(ways, 1) * entry_size;
    if (total % set_size == 0)
        return true;
    g_autofree char *rounded =
        value_format(entry_size > 1 ? UNIT_BYTES : UNIT_COUNT, total - total % set_size + set_size);
    return fail(error, "%s: %s is %s, not a multiple of %u (%s); try %s, or change %s.ways",
                location, size->key, size->text, set_size,
                entry_size > 1 ? "ways * line_size" : "its ways", rounded, group);
}

bool check_order(const struct machine *machine, const char *low_key, uint32_t low,
                 const char *high_key, uint32_t high, GError **error)
{
    if (low <= high)
        return true;
    return fail(error, "%s: %s is %u, but %s is only %u; it must be at least as large",
                check_later_location(settings_get(machine->settings, low_key),
                                     settings_get(machine->settings, high_key)),
                low_key, low, high_key, high);
}
