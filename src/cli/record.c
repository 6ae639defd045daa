/* record.c: `cputwin record`. */
#include "champsim/champsim.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "report/progress.h"
#include "source/qemu.h"
#include "trace/trace.h"

#include <stdio.h>

int command_record(char **argv)
{
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) names = NULL;
    g_autofree char *path = NULL, *skip_text = NULL, *max_text = NULL;
    gboolean is_champsim = false;
    const GOptionEntry entries[] = {
        LIST("machine", 'm', names, "MACHINE", "A shipped machine or a file"),
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &path, "The trace", "FILE"},
        FLAG("champsim", is_champsim, "Write ChampSim's format"),
        TEXT("skip", skip_text, "N", "Leave out the first N instructions"),
        TEXT("max", max_text, "N", "Write only N instructions"),
        {0},
    };
    g_auto(GStrv) command =
        parse_options(argv, "-- PROGRAM [ARG...]", "Writes a trace.", entries, true, &error);
    uint64_t skip = 0, max = 0;
    g_autoptr(GPtrArray) machines = command ? load_machines(names, NULL, &error) : NULL;
    if (!machines || !parse_count("--skip", skip_text, 0, 1e15, &skip, &error) ||
        !parse_count("--max", max_text, 1, 1e15, &max, &error))
        return complain(error, EXIT_BAD_INPUT);
    struct job job = {.command = command,
                      .machines = (struct machine **)machines->pdata,
                      .machine_count = 1,
                      .on_progress = progress_show};
    struct journal *writer = job.options.journal =
        is_champsim ? champsim_writer_new(path, skip, max, &error)
                    : trace_writer_new(path, &job, &error);
    if (!writer)
        return complain(error, EXIT_BAD_INPUT);
    g_autoptr(results_t) results = qemu_run(&job, &error);
    progress_clear();
    if (!(is_champsim ? champsim_writer_finish : trace_writer_finish)(writer, results,
                                                                      results ? &error : NULL))
        return complain(error, EXIT_BAD_INPUT);
    for (unsigned i = 0; i < results->warnings->len; i++)
        fprintf(stderr, "warning: %s\n", (char *)results->warnings->pdata[i]);
    return results->exit_status;
}
