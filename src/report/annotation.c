#include "report/annotation.h"

#include "report/format.h"
#include "report/source_text.h"

#include <inttypes.h>

enum { CONTEXT_LINES = 2 };

static void clear_row(void *data)
{
    struct annotation_row *row = data;
    g_free(row->position);
    g_free(row->text);
}

static GArray *new_rows(void)
{
    GArray *rows = g_array_new(false, false, sizeof(struct annotation_row));
    g_array_set_clear_func(rows, clear_row);
    return rows;
}

static struct annotation_row *add_row(GArray *rows, struct annotation_row row)
{
    g_array_append_val(rows, row);
    return &g_array_index(rows, struct annotation_row, rows->len - 1);
}

static void add_heading(GArray *rows, const char *text)
{
    add_row(rows, (struct annotation_row){ROW_HEADING, g_strdup(""),
                                          .text = format_printable(text, SIZE_MAX)});
}

static void add_costs(struct annotation_row *row, const struct instruction_result *instruction)
{
    struct costs costs = tally_costs(instruction->tally);
    costs_add(&row->costs, &costs);
    row->runs = MAX(row->runs, costs.of[METRIC_INSTRUCTIONS]);
}

/* Those without a line come last. */
static int by_line(const void *left, const void *right, void *home_path)
{
    struct source_line a = ((const struct instruction_result *)left)->source.own;
    struct source_line b = ((const struct instruction_result *)right)->source.own;
    if (a.path == b.path)
        return (a.number > b.number) - (a.number < b.number);
    if (!a.path || !b.path)
        return a.path ? -1 : 1;
    return a.path == home_path ? -1 : b.path == home_path ? 1 : g_strcmp0(a.path, b.path);
}

static struct annotation_row *add_line(GArray *rows, struct source_line line, bool has_run)
{
    char *text =
        line.number ? source_text(line) : g_strdup("(code that the compiler gave no line)");
    return text || has_run
               ? add_row(rows,
                         (struct annotation_row){ROW_SOURCE, g_strdup_printf("%u", line.number),
                                                 .text = text ? text : g_strdup("")})
               : NULL;
}

static void add_file_heading(GArray *rows, const char *path, const char *program)
{
    g_autofree char *first = source_text((struct source_line){path, 1});
    g_autofree char *heading = g_strconcat(
        path,
        !first                           ? " (cannot be read)"
        : source_is_newer(path, program) ? " (newer than the program, so its lines may have moved)"
                                         : "",
        NULL);
    add_heading(rows, heading);
}

/* The lines that lead from one that ran to the next. Either may have no path. */
static void add_between(GArray *rows, struct source_line from, struct source_line to,
                        const char *program)
{
    bool is_same_file = from.path == to.path;
    uint32_t number = from.number + 1, lead = MAX(to.number, CONTEXT_LINES + 1) - CONTEXT_LINES;
    for (; from.number && number <= from.number + CONTEXT_LINES &&
           (!is_same_file || number < to.number);
         number++)
        add_line(rows, (struct source_line){from.path, number}, false);
    if (!to.path)
        return;
    if (!is_same_file)
        add_file_heading(rows, to.path, program);
    else if (number < lead)
        add_heading(rows, "...");
    for (number = is_same_file ? MAX(number, lead) : lead; number < to.number; number++)
        add_line(rows, (struct source_line){to.path, number}, false);
}

GArray *annotation_source(const struct function_result *function)
{
    GArray *rows = new_rows();
    g_autoptr(GArray) code = g_array_new(false, false, sizeof(struct instruction_result));
    g_array_append_vals(code, function->code->data, function->code->len);
    g_array_sort_with_data(code, by_line, (void *)function->function->start.path);
    struct source_line latest = {0};
    struct annotation_row *row = NULL;
    for (unsigned i = 0; i < code->len; i++) {
        const struct instruction_result *instruction =
            &g_array_index(code, struct instruction_result, i);
        struct source_line line = instruction->source.own;
        if (!line.path)
            break;
        if (!row || line.path != latest.path || line.number != latest.number) {
            add_between(rows, latest, line, function->function->file);
            row = add_line(rows, latest = line, true);
        }
        add_costs(row, instruction);
    }
    add_between(rows, latest, (struct source_line){0}, function->function->file);
    return rows;
}

static void append_line(GString *out, const char *words, struct source_line line)
{
    g_autofree char *name = g_path_get_basename(line.path ? line.path : "?");
    g_string_append_printf(out, "%s%s:%u", words, name, line.number);
}

static char *describe(const struct source_place *source)
{
    GString *out = g_string_new("");
    append_line(out, "", source->own);
    if (source->inlined) {
        g_autofree char *name = format_printable(source->inlined, 40);
        g_string_append_printf(out, " (%s, ", name);
        append_line(out, "inlined at ", source->outermost);
        g_string_append_c(out, ')');
    }
    g_autofree char *text = source_text(source->own);
    g_string_append_printf(out, "%s%s", text ? "  " : "", text ? g_strchug(text) : "");
    return g_string_free(out, false);
}

GArray *annotation_assembly(const struct function_result *function)
{
    GArray *rows = new_rows();
    g_autofree char *latest = NULL;
    for (unsigned i = 0; i < function->code->len; i++) {
        const struct instruction_result *instruction =
            &g_array_index(function->code, struct instruction_result, i);
        if (i && instruction->address > instruction[-1].address + instruction[-1].length)
            add_heading(rows, "...");
        g_autofree char *heading =
            instruction->source.own.path ? describe(&instruction->source) : NULL;
        if (heading && g_strcmp0(heading, latest)) {
            add_heading(rows, heading);
            g_free(latest);
            latest = g_steal_pointer(&heading);
        }
        add_costs(
            add_row(rows, (struct annotation_row){ROW_INSTRUCTION,
                                                  g_strdup_printf("%" PRIx64, instruction->address),
                                                  .text = instruction_text(instruction)}),
            instruction);
    }
    return rows;
}
