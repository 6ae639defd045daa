/* run.c: `cputwin run`. */
#include "cli/commands.h"
#include "cli/run_options.h"
#include "report/exports.h"
#include "report/json.h"
#include "report/output.h"
#include "report/progress.h"
#include "report/run_page.h"
#include "report/text.h"
#include "sim/what_if.h"
#include "source/qemu.h"

#include <stdio.h>

enum { MAX_MACHINES = SIMULATION_MAX_MACHINES - WHAT_IF_COUNT };

static GPtrArray *load_machines(char **names, char **overrides, GError **error)
{
    if (!names || g_strv_length(names) > MAX_MACHINES) {
        (void)fail(
            error,
            "give from 1 to %d machines, as in -m cortex-a72; `cputwin machine list` names them",
            MAX_MACHINES);
        return NULL;
    }
    g_autoptr(GPtrArray) machines = g_ptr_array_new_with_free_func((GDestroyNotify)machine_free);
    for (; *names; names++) {
        struct machine *machine = machine_load(*names, overrides, error);
        if (!machine)
            return NULL;
        g_ptr_array_add(machines, machine);
    }
    return g_steal_pointer(&machines);
}

static bool check_smt(const GPtrArray *machines, GError **error)
{
    for (unsigned i = 0; i < machines->len; i++) {
        const struct machine *machine = machines->pdata[i];
        if (machine->smt.kind == SMT_NONE)
            return fail(error,
                        "%s has no SMT; drop --smt, or imagine it with --set smt.kind=shared or "
                        "partitioned",
                        machine->name);
    }
    return true;
}

static bool check_outputs(const struct run_options *options, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)options->machines);
    g_autofree char *program = g_find_program_in_path(options->command[0]);
    g_strv_builder_add(builder, program ? program : options->command[0]);
    g_auto(GStrv) inputs = g_strv_builder_end(builder);
    return output_check_all(options->paths, OUTPUT_COUNT, inputs, error);
}

/* One that fails does not cost the others. */
static bool write_outputs(const struct run_options *options, const struct results *results)
{
    static char *(*const writers[OUTPUT_COUNT])(const struct results *results) = {
        [OUTPUT_JSON] = report_json,
        [OUTPUT_HTML] = run_page,
        [OUTPUT_CALLGRIND] = export_callgrind,
        [OUTPUT_FOLDED] = export_folded,
        [OUTPUT_CSV] = export_csv,
        [OUTPUT_KANATA] = export_kanata,
    };
    bool ok = true;
    for (size_t i = 0; i < OUTPUT_COUNT; i++) {
        g_autoptr(GError) error = NULL;
        g_autofree char *text = options->paths[i] ? writers[i](results) : NULL;
        if (text && !output_write(options->paths[i], text, &error))
            ok = complain(error, false);
    }
    return ok;
}

static struct results *simulate(const struct run_options *options, GPtrArray *machines,
                                GError **error)
{
    g_autoptr(GArray) what_ifs =
        options->has_what_if ? what_if_add_machines(machines, options->lifts, error) : NULL;
    if (options->has_what_if && !what_ifs)
        return NULL;
    struct job job = {options->command,     (struct machine **)machines->pdata,
                      machines->len,        options->simulation,
                      options->copies,      progress_show,
                      options->quits_at_max};
    job.options.unprofiled_count = what_ifs ? what_ifs->len : 0;
    struct results *results = qemu_run(&job, error);
    progress_clear();
    if (!results)
        return NULL;
    if (what_ifs)
        what_if_collect(what_ifs, results);
    results->power_budget_watts = options->power_budget_watts;
    results->annotated = g_strdupv(options->annotated);
    for (char **name = options->annotated; name && *name; name++)
        results_check_function(results, "--annotate", *name);
    return results;
}

static bool run(const struct run_options *options, int *status, GError **error)
{
    g_autoptr(GPtrArray) machines = load_machines(options->machines, options->overrides, error);
    if (!machines || !check_outputs(options, error) ||
        (options->simulation.smt && !check_smt(machines, error)))
        return false;
    g_autoptr(results_t) results = simulate(options, machines, error);
    if (!results)
        return false;
    g_autofree char *text = report_text(results, options->explains);
    fputs(text, stderr);
    *status = write_outputs(options, results) ? results->exit_status : ERROR_FAILED;
    return true;
}

int command_run(char **argv)
{
    int status;
    g_autoptr(GError) error = NULL;
    struct run_options options = {0};
    if (!run_options_parse(&options, argv, &error) || !run(&options, &status, &error))
        status = complain(error, error->domain == error_domain() ? error->code : ERROR_FAILED);
    run_options_clear(&options);
    return status;
}
