/* export_csv.c: every line's costs, for a spreadsheet. */
#include "report/csv.h"
#include "report/exports.h"
#include "report/source_text.h"

#include <inttypes.h>

static void add_line(GString *out, const struct machine_result *machine,
                     const struct line_result *line)
{
    g_autofree char *label = line_label(line);
    g_autofree char *text = source_text(line->source.own);
    const char *const texts[] = {machine->name,
                                 line->function->name,
                                 line->function->file,
                                 line->source.inlined,
                                 line->source.own.path,
                                 label,
                                 text ? g_strchug(text) : NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        csv_add_text(out, texts[i]);
        g_string_append_c(out, ',');
    }
    struct costs costs = tally_costs(line->tally);
    g_string_append_printf(out, "%" PRIu64, line->cycles);
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        g_string_append_printf(out, ",%" PRIu64, costs.of[metric]);
    g_string_append(out, "\r\n");
}

char *export_csv(const struct results *results)
{
    GString *out = g_string_new("machine,function,file,inlined,source,place,text,cycles");
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        g_string_append_printf(out, metric <= METRIC_KERNEL ? ",%s_cycles" : ",%s",
                               metric_names[metric].key);
    g_string_append(out, "\r\n");
    for (const struct machine_result *machine = results->machines;
         machine < results->machines + results->machine_count; machine++)
        for (unsigned i = 0; i < machine->lines->len; i++)
            add_line(out, machine, &g_array_index(machine->lines, struct line_result, i));
    return g_string_free(out, false);
}
