/* plugin.h: the policies that a machine takes from users' shared objects.
 *
 * A key that chooses a policy may hold a path, and KEY.NAME is then one of that plug-in's
 * parameters. Describing a machine runs none of their code; plugins_load does.
 */
#pragma once

#include "machine/parameters.h"
#include "machine/plugin_file.h"

struct plugin {
    const struct machine *machine;
    const struct setting *setting;  /* that names it */
    const struct cache_spec *cache; /* a replacement policy's; else NULL */
    uint32_t level;                 /* of that cache */
    struct plugin_file file;
    double parameters[CPUTWIN_MAX_PARAMETERS];
};

/* Whether a value is a path: it has a slash, or ends in ".so". */
bool plugin_is_path(const char *text);

/* Reads each plug-in that the settings name, and checks its parameters. Its path is respelt in
 * full, so that it means the same in another folder. */
bool plugins_describe(struct machine *machine, GError **error);

/* Loads them, and has each make and destroy one policy, so that it can refuse the machine. */
bool plugins_load(struct machine *machine, GError **error);
void plugin_free(void *plugin);

/* The plug-in that `key` names, or NULL. */
const struct plugin *plugin_at(const struct machine *machine, const char *key);

/* Whether it is a parameter that no plug-in of the machine takes, so that it changes nothing. */
bool plugin_ignores(const struct machine *machine, const struct setting *setting);

/* A new policy of the plug-in's kind; or NULL, after a plugin_fault. */
void *plugin_create(const struct plugin *plugin);

/* It has broken its contract, so no result would mean anything. This ends the process with a
 * message, unless the machine has a `fault` to keep the first in. */
void plugin_fault(const struct plugin *plugin, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Ends any policy, built in or not. */
#define POLICY_DESTROY(policy) ((policy)->destroy ? (policy)->destroy(policy) : (void)0)
