#include "twin/twin.h"

#include "machine/keys.h"
#include "twin/values.h"

static bool is_numeric(const struct parameter *parameter)
{
    return parameter->unit == UNIT_COUNT || parameter->unit == UNIT_BYTES ||
           parameter->unit == UNIT_CYCLES || parameter->unit == UNIT_NUMBER ||
           parameter->unit == UNIT_SWITCH;
}

/* These findings count something other than the keys of the same name do. */
static bool needs_rule(const char *key)
{
    return g_str_equal(key, "op_cache.entries") || g_str_equal(key, "indirect.entries");
}

static void take_plain_keys(struct twin *twin)
{
    for (const struct section *const *section = machine_sections; *section; section++) {
        for (const struct parameter *row = (*section)->rows; row->key; row++) {
            if (*section == &pipeline_section)
                break;
            twin_inherit(twin, row->key);
            if (is_numeric(row) && !needs_rule(row->key))
                twin_take(twin, row->key);
        }
    }
}

static void describe(struct twin *twin)
{
    const struct probe_results *results = twin->results;
    const char *name = results->machine ? results->machine : results->cpu_name;
    g_autofree char *description =
        g_strdup_printf("a twin of %s%s", results->machine ? "the simulated " : "",
                        name ? name : "an unnamed processor");
    g_autofree char *checked = g_strdup_printf(
        "written by `cputwin probe`%s; other twins ran programs about 20%% too fast, and "
        "`make accuracy` compares one with its chip",
        results->is_complete ? "" : ", which was interrupted");
    twin_put(twin, "description", description, BASIS_UNSOURCED, "");
    twin_put(twin, "checked", checked, BASIS_UNSOURCED, "");
    twin_put(twin, "isa", isa_name(twin->isa), BASIS_MEASURED, "cputwin probe");
    if (twin->isa != twin->base->isa)
        twin_put(twin, "qemu.cpu", "", BASIS_DEFAULT, "");
}

static enum isa isa_of(const struct probe_results *results, const struct machine *base)
{
    for (enum isa isa = 0; isa < ISA_COUNT; isa++)
        if (g_strcmp0(results->isa, isa_name(isa)) == 0)
            return isa;
    return base->isa;
}

struct machine *twin_machine(const struct probe_results *results, GError **error)
{
    g_autoptr(machine_t) base = twin_nearest(results, error);
    if (!base)
        return NULL;
    struct twin twin = {results, base, settings_new(), isa_of(results, base)};
    take_plain_keys(&twin);
    describe(&twin);
    twin_derive_core(&twin);
    twin_derive_front(&twin);
    twin_derive_memory(&twin);
    twin_derive_classes(&twin);
    twin_derive_opcodes(&twin);
    return machine_from_settings("twin", twin.settings, error);
}
