#include "machine/plugin.h"

#include "machine/value.h"

#include <stdlib.h>
#include <string.h>

/* A key that may name a plug-in. */
struct slot {
    const char *key;
    enum cputwin_kind kind;
    const struct plugin **plugin;
    const struct cache_spec *cache;
    uint32_t level;
};

bool plugin_is_path(const char *text)
{
    return strchr(text, '/') || g_str_has_suffix(text, ".so");
}

/* Puts the setting and the file before a message that continues from them. */
static bool blame(const struct setting *setting, GError **error)
{
    g_autofree char *name = g_filename_display_name(setting->text);
    g_prefix_error(error, "%s: %s: the plug-in %s ", setting->location, setting->key, name);
    return false;
}

/* A location is "file:line", or else no file's. */
static char *path_of(const struct setting *setting)
{
    if (g_path_is_absolute(setting->text) || !strchr(setting->location, '/'))
        return g_strdup(setting->text);
    g_autofree char *directory = g_path_get_dirname(setting->location);
    return g_build_filename(directory, setting->text, NULL);
}

static bool read_parameter(struct machine *machine, struct plugin *plugin, size_t index,
                           GError **error)
{
    const struct cputwin_parameter *declared = &plugin->file.declared.parameters[index];
    g_autofree char *key = g_strjoin(".", plugin->setting->key, declared->name, NULL);
    const struct parameter row = {
        .key = key,
        .unit = declared->type == CPUTWIN_TYPE_NUMBER ? UNIT_NUMBER : UNIT_COUNT,
        .min = declared->min,
        .max = declared->max,
        .power_of_two = declared->type == CPUTWIN_TYPE_POWER_OF_TWO,
    };
    const struct setting *given = settings_get(machine->settings, key);
    g_autofree char *fallback = value_format(row.unit, declared->fallback);
    if (!given || given->basis == BASIS_DEFAULT)
        settings_put(machine->settings, key, fallback, plugin->file.path, BASIS_DEFAULT, "");
    union {
        double number;
        uint32_t count;
    } value;
    if (!value_parse(&row, settings_get(machine->settings, key), NULL, &value, error))
        return false;
    plugin->parameters[index] = row.unit == UNIT_NUMBER ? value.number : value.count;
    return true;
}

static bool describe(struct machine *machine, const struct slot *slot, GError **error)
{
    struct setting *setting = settings_get(machine->settings, slot->key);
    if (!plugin_is_path(setting->text))
        return true;
    struct plugin *plugin = g_new(struct plugin, 1);
    *plugin = (struct plugin){
        .machine = machine, .setting = setting, .cache = slot->cache, .level = slot->level};
    g_ptr_array_add(machine->plugins, plugin);
    *slot->plugin = plugin;
    value_respell(setting, path_of(setting));
    if (!plugin_file_read(&plugin->file, setting->text, slot->kind, error))
        return blame(setting, error);
    value_respell(setting, g_strdup(plugin->file.path));
    for (size_t i = 0; i < plugin->file.parameter_count; i++)
        if (!read_parameter(machine, plugin, i, error))
            return false;
    return true;
}

const struct plugin *plugin_at(const struct machine *machine, const char *key)
{
    for (unsigned i = 0; i < machine->plugins->len; i++) {
        const struct plugin *plugin = machine->plugins->pdata[i];
        if (g_str_equal(plugin->setting->key, key))
            return plugin;
    }
    return NULL;
}

bool plugin_ignores(const struct machine *machine, const struct setting *setting)
{
    const struct parameter *owner = parameter_owner(setting->key);
    const struct plugin *plugin = owner ? plugin_at(machine, owner->key) : NULL;
    for (size_t i = 0; plugin && i < plugin->file.parameter_count; i++)
        if (g_str_equal(plugin->file.declared.parameters[i].name, strrchr(setting->key, '.') + 1))
            return false;
    return owner;
}

/* One may be left over from a policy that was replaced later. Any other is a mistake. */
static bool check_ignored(const struct machine *machine, const struct setting *setting,
                          GError **error)
{
    const struct setting *policy =
        settings_get(machine->settings, parameter_owner(setting->key)->key);
    const struct plugin *plugin = plugin_at(machine, policy->key);
    if (setting->layer < policy->layer)
        return true;
    if (!plugin)
        return fail(error,
                    "%s: %s would be a plug-in's parameter, but %s is %s; `cputwin machine keys` "
                    "lists the keys of built-in policies",
                    setting->location, setting->key, policy->key, policy->text);
    g_autoptr(GString) names = g_string_new(plugin->file.parameter_count ? "" : "none");
    for (size_t i = 0; i < plugin->file.parameter_count; i++)
        g_string_append_printf(names, i ? ", %s" : "%s", plugin->file.declared.parameters[i].name);
    return fail(error, "%s: %s is no parameter of the plug-in %s, which takes %s",
                setting->location, setting->key, policy->text, names->str);
}

bool plugins_describe(struct machine *machine, GError **error)
{
    struct memory_spec *memory = &machine->memory;
    const struct slot slots[] = {
        {"branch.predictor", CPUTWIN_KIND_PREDICTOR, &machine->front.branch.plugin, NULL, 0},
        {"prefetch.plugin", CPUTWIN_KIND_PREFETCHER, &memory->prefetch.plugin, NULL, 0},
        {"prefetch.instruction_plugin", CPUTWIN_KIND_PREFETCHER,
         &memory->prefetch.instruction_plugin, NULL, 0},
        {"l1i.replacement", CPUTWIN_KIND_REPLACEMENT, &memory->l1i.plugin, &memory->l1i, 1},
        {"l1d.replacement", CPUTWIN_KIND_REPLACEMENT, &memory->l1d.plugin, &memory->l1d, 1},
        {"l2.replacement", CPUTWIN_KIND_REPLACEMENT, &memory->l2.plugin, &memory->l2, 2},
        {"l3.replacement", CPUTWIN_KIND_REPLACEMENT, &memory->l3.plugin, &memory->l3, 3},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(slots); i++)
        if (!describe(machine, &slots[i], error))
            return false;
    const GPtrArray *all = settings_all(machine->settings);
    for (unsigned i = 0; i < all->len; i++)
        if (plugin_ignores(machine, all->pdata[i]) && !check_ignored(machine, all->pdata[i], error))
            return false;
    return true;
}

static struct cputwin_setup setup_of(const struct plugin *plugin)
{
    const struct memory_spec *memory = &plugin->machine->memory;
    struct cputwin_setup setup = {
        .parameters = plugin->parameters,
        .pc_shift = branch_address_shift(plugin->machine),
        .line_bytes = memory->line_size,
        .page_bytes = memory->page.size,
        .level = plugin->level,
    };
    if (plugin->cache) {
        uint32_t lines = plugin->cache->size / memory->line_size;
        setup.ways = plugin->cache->ways ? plugin->cache->ways : lines;
        setup.sets = lines / setup.ways;
    }
    return setup;
}

/* A policy, whatever its kind. */
struct made {
    void *policy;
    void (*destroy)(void *policy);
    bool is_whole; /* it has the one function that it must */
};

#define MADE(policy, needed) \
    ((policy) ? (struct made){policy, (policy)->destroy, (policy)->needed} : (struct made){0})

static struct made call_create(const struct cputwin_declaration *declared,
                               struct cputwin_setup *setup)
{
    if (declared->create_predictor) {
        struct cputwin_predictor *predictor = declared->create_predictor(setup);
        return MADE(predictor, predict);
    }
    if (declared->create_prefetcher) {
        struct cputwin_prefetcher *prefetcher = declared->create_prefetcher(setup);
        return MADE(prefetcher, train);
    }
    struct cputwin_replacement *replacement =
        declared->create_replacement ? declared->create_replacement(setup) : NULL;
    return MADE(replacement, choose);
}

static void destroy(struct made made)
{
    if (made.destroy)
        made.destroy(made.policy);
}

static bool make(const struct plugin *plugin, struct made *made, GError **error)
{
    struct cputwin_setup setup = setup_of(plugin);
    *made = call_create(&plugin->file.declared, &setup);
    if (!made->policy)
        return fail(error, "refuses this machine: %s",
                    setup.refusal ? setup.refusal : "its `create` returned NULL");
    if (!made->is_whole)
        destroy(*made);
    return made->is_whole || fail(error, "made a policy with no `predict`, `train` or `choose`");
}

bool plugins_load(struct machine *machine, GError **error)
{
    for (unsigned i = 0; i < machine->plugins->len; i++) {
        struct plugin *plugin = machine->plugins->pdata[i];
        struct made trial;
        if (plugin->cache && !plugin->cache->size)
            continue;
        if (!plugin_file_load(&plugin->file, error) || !make(plugin, &trial, error))
            return blame(plugin->setting, error);
        destroy(trial);
    }
    return true;
}

void plugin_free(void *plugin)
{
    plugin_file_clear(&((struct plugin *)plugin)->file);
    g_free(plugin);
}

void *plugin_create(const struct plugin *plugin)
{
    g_autoptr(GError) error = NULL;
    struct made made;
    if (make(plugin, &made, &error))
        return made.policy;
    plugin_fault(plugin, "%s", error->message);
    return NULL;
}

void plugin_fault(const struct plugin *plugin, const char *format, ...)
{
    GError *own = NULL, **fault = plugin->machine->fault ? plugin->machine->fault : &own;
    if (*fault)
        return;
    va_list arguments;
    va_start(arguments, format);
    *fault = g_error_new_valist(error_domain(), ERROR_FAILED, format, arguments);
    va_end(arguments);
    blame(plugin->setting, fault);
    if (own) {
        g_printerr("cputwin: %s\n", own->message);
        exit(ERROR_FAILED);
    }
}
