/* compare.c: `cputwin compare`. */
#include "cli/commands.h"
#include "report/compare_view.h"
#include "report/output.h"

#include <math.h>

enum { EXIT_ABOVE_LIMIT = 1 };

static const char summary[] =
    "Compares two results of `cputwin run --json`, and names the causes and functions that\n"
    "moved. Exits with 1 if the new run is slower than the limit allows, and 2 on bad input.\n"
    "\n"
    "Example: cputwin compare old.json new.json --fail-above 2%";

static bool parse_metric(const char *text, enum measure *metric, GError **error)
{
    for (*metric = 0; *metric < MEASURE_COUNT; ++*metric)
        if (text && g_ascii_strcasecmp(text, measure_names[*metric]) == 0)
            return true;
    return !text ||
           fail(error, "--metric takes cycles, seconds or instructions, not '%.40s'", text);
}

/* The shell splits `--fail-above 2.5 %` in two, so this takes the sign back from the words. */
static bool parse_limit(const char *text, char **words, double *limit, GError **error)
{
    *limit = NAN;
    if (!text)
        return true;
    while (*words && !g_str_equal(*words, "%"))
        words++;
    g_autofree char *whole = g_strconcat(text, *words, NULL);
    g_free(*words);
    for (; *words; words++)
        words[0] = words[1];
    return gate_parse_limit(whole, limit, error);
}

static bool check_paths(char **paths, char *json_path, GError **error)
{
    if (g_strv_length(paths) != SIDE_COUNT)
        return fail(error, "give two files that `cputwin run --json` wrote, as in `cputwin compare "
                           "old.json new.json --fail-above 2%%`");
    if (g_str_equal(paths[SIDE_OLD], "-") && g_str_equal(paths[SIDE_NEW], "-"))
        return fail(error, "only one of the runs can come from standard input");
    return output_check_all(&json_path, 1, paths, error);
}

static bool compare(char **argv, bool *is_above, GError **error)
{
    g_autofree char *limit = NULL, *metric = NULL, *json_path = NULL;
    const GOptionEntry entries[] = {
        {"fail-above", 0, 0, G_OPTION_ARG_FILENAME, &limit,
         "Exit with 1 if the new run is more than this much slower, such as 2%", "PERCENT"},
        {"metric", 0, 0, G_OPTION_ARG_FILENAME, &metric,
         "Judge by cycles, seconds or instructions; unless given, by cycles for one thread and one "
         "clock, else by seconds",
         "METRIC"},
        {"json", 0, 0, G_OPTION_ARG_FILENAME, &json_path,
         "Also write the results to FILE; - for stdout, in place of the report", "FILE"},
        {0},
    };
    g_auto(GStrv) paths = parse_options(argv, "OLD.json NEW.json", summary, entries, false, error);
    struct gate gate;
    if (!paths || !parse_limit(limit, paths, &gate.limit, error) ||
        !parse_metric(metric, &gate.metric, error) || !check_paths(paths, json_path, error))
        return false;
    g_autoptr(saved_run_t) before = saved_run_read(paths[SIDE_OLD], error);
    g_autoptr(saved_run_t) after = before ? saved_run_read(paths[SIDE_NEW], error) : NULL;
    g_autoptr(comparison_t) comparison = after ? comparison_new(before, after, gate, error) : NULL;
    if (!comparison)
        return false;
    *is_above = comparison->is_above;
    g_autofree char *text = compare_text(comparison), *json = compare_json(comparison);
    return print_report(text, json, json_path, error);
}

int command_compare(char **argv)
{
    bool is_above = false;
    g_autoptr(GError) error = NULL;
    if (!compare(argv, &is_above, &error))
        return complain(error, EXIT_BAD_INPUT);
    return is_above ? EXIT_ABOVE_LIMIT : 0;
}
