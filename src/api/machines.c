/* machines.c: cputwin.h's machines. */
#include "api/api.h"

cputwin_machine *cputwin_machine_load(const char *name, const char *const *settings)
{
    if (!API_NEEDS(name))
        return NULL;
    GError *error = NULL;
    struct cputwin_machine machine = {machine_describe(name, (char *const *)settings, &error)};
    if (machine.described)
        return g_memdup2(&machine, sizeof machine);
    api_fail_with(error);
    return NULL;
}

bool cputwin_machine_set(cputwin_machine *machine, const char *key, const char *value)
{
    if (!API_NEEDS(machine) || !API_NEEDS(key) || !API_NEEDS(value))
        return false;
    GError *error = NULL;
    g_autofree char *setting = g_strconcat(key, "=", value, NULL);
    struct machine *changed =
        machine_redescribe(machine->described, (char *[]){setting, NULL}, &error);
    if (!changed)
        return api_fail_with(error);
    machine_free(machine->described);
    machine->described = changed;
    return true;
}

const char *cputwin_machine_get(const cputwin_machine *machine, const char *key)
{
    if (!API_NEEDS(machine) || !API_NEEDS(key))
        return NULL;
    const struct setting *setting = settings_get(machine->described->settings, key);
    if (!setting)
        api_fail("%s has no key '%s'; `cputwin machine keys` lists them", machine->described->name,
                 key);
    return setting ? setting->text : NULL;
}

void cputwin_machine_free(cputwin_machine *machine)
{
    if (machine)
        machine_free(machine->described);
    g_free(machine);
}
