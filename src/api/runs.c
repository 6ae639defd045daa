/* runs.c: cputwin.h's runs, and their results. */
#include "api/api.h"

#include "report/json.h"

#include <inttypes.h>
#include <jansson.h>

struct cputwin_run {
    struct machine *machine;
    GError *fault;         /* a plug-in's; nothing succeeds after it */
    struct feeder *feeder; /* NULL once it is finished */
    uint64_t fed, warm_up;
    uint64_t cycles; /* these three, once it is finished */
    char *text;
    json_t *results;
};

static bool is_sound(const cputwin_run *run)
{
    return !run->fault || api_fail_with(g_error_copy(run->fault));
}

cputwin_run *cputwin_run_new(const cputwin_machine *machine, uint64_t warm_up)
{
    if (!API_NEEDS(machine))
        return NULL;
    GError *error = NULL;
    struct machine *own = machine_vary(machine->described, NULL, &error);
    if (!own) {
        api_fail_with(error);
        return NULL;
    }
    cputwin_run *run = g_new(cputwin_run, 1);
    *run = (cputwin_run){.machine = own, .warm_up = warm_up};
    own->fault = &run->fault;
    struct region_options region = {.skip = warm_up, .warm_up = MIN(warm_up, INT64_MAX)};
    run->feeder = feeder_new(&run->machine, 1, (struct simulation_options){.region = region});
    return run;
}

bool cputwin_feed_sized(cputwin_run *run, const struct cputwin_instruction *instructions,
                        size_t count, size_t size)
{
    if (!API_NEEDS(run) || (count && !API_NEEDS(instructions)))
        return false;
    if (!run->feeder)
        return api_fail("this run is finished; start another with cputwin_run_new");
    for (size_t i = 0; i < count && !run->fault; i++, run->fed++) {
        GError *error = NULL;
        struct fed_instruction fed;
        if (!api_translate((const char *)instructions + i * size, size, &fed, &error) ||
            !feeder_add(run->feeder, &fed, &error)) {
            g_prefix_error(&error, "instruction %" PRIu64 " of the run: ", run->fed + 1);
            return api_fail_with(error);
        }
    }
    return is_sound(run);
}

uint64_t cputwin_cycles(const cputwin_run *run)
{
    return !run ? 0 : run->feeder ? feeder_cycles(run->feeder, 0) : run->cycles;
}

static void gather(cputwin_run *run)
{
    /* The profile's names and disassemblers are the process's. */
    static GMutex lock;
    g_mutex_lock(&lock);
    feeder_flush(run->feeder);
    run->cycles = feeder_cycles(run->feeder, 0);
    struct results *results = feeder_finish(run->feeder, "fed instructions");
    run->text = report_json(results);
    run->results = json_loads(run->text, 0, NULL);
    results_free(results);
    g_clear_pointer(&run->feeder, feeder_free);
    g_mutex_unlock(&lock);
}

bool cputwin_finish(cputwin_run *run)
{
    if (!API_NEEDS(run))
        return false;
    if (run->feeder)
        gather(run);
    return is_sound(run);
}

static bool has_results(const cputwin_run *run)
{
    return is_sound(run) && (run->results || api_fail("there are no results until cputwin_finish"));
}

/* The member of an object or element of a list; NULL if there is none. */
static json_t *child_of(json_t *parent, const char *word)
{
    guint64 index;
    return json_is_array(parent) && g_ascii_string_to_unsigned(word, 10, 0, SIZE_MAX, &index, NULL)
               ? json_array_get(parent, index)
               : json_object_get(parent, word);
}

static bool refuse_name(const char *name, json_t *parent, const char *word)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (void *at = json_object_iter(parent); at; at = json_object_iter_next(parent, at))
        g_ptr_array_add(keys, (char *)json_object_iter_key(at));
    g_ptr_array_add(keys, NULL);
    const char *nearest = error_nearest(word, (const char *const *)keys->pdata);
    return nearest ? api_fail("there is no result '%s'; for '%s', did you mean '%s'?", name, word,
                              nearest)
                   : api_fail("there is no result '%s'; cputwin_json gives them all", name);
}

bool cputwin_result(const cputwin_run *run, const char *name, double *value)
{
    if (!API_NEEDS(run) || !API_NEEDS(name) || !API_NEEDS(value) || !has_results(run))
        return false;
    json_t *found = run->results;
    g_auto(GStrv) words = g_strsplit(name, ".", -1);
    for (char **word = words; *word; word++) {
        json_t *parent = found;
        found = child_of(parent, *word);
        if (!found)
            return refuse_name(name, parent, *word);
    }
    if (!json_is_number(found))
        return api_fail("the result '%s' is not one number; cputwin_json gives it", name);
    *value = json_number_value(found);
    return true;
}

const char *cputwin_json(const cputwin_run *run)
{
    return API_NEEDS(run) && has_results(run) ? run->text : NULL;
}

void cputwin_run_free(cputwin_run *run)
{
    if (!run)
        return;
    if (run->feeder)
        gather(run);
    json_decref(run->results);
    g_free(run->text);
    g_clear_error(&run->fault);
    machine_free(run->machine);
    g_free(run);
}
