#include "sweep/study.h"

#include "source/program.h"
#include "sweep/shares.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* clang-format off */
const struct workload_option workload_options[WORKLOAD_OPTION_COUNT] = {
    {"function", "NAME", "Count only this function, and all that it calls", false},
    {"skip", "N", "Leave out the first N instructions", false},
    {"warm-up", "N", "Of those, time the last N; alone, it also skips N", false},
    {"max", "N", "Count only N instructions", false},
    {"quit-at-max", NULL, "End the program there", true},
    {"no-markers", NULL, "Ignore CPUTWIN_START() and CPUTWIN_STOP() in the program", false},
    {"sample", NULL, "Time only windows of a long run, and estimate the rest", false},
    {"sample-period", "N", "--sample with a window in every N instructions", false},
    {"sample-window", "N", "--sample with windows of N instructions", false},
    {"sample-seed", "N", "--sample with the windows in other places", false},
    {"smt", NULL, "Pair threads on a core", false},
    {"copies", "N", "Run N copies at once", true},
};
/* clang-format on */

static void free_variant(void *data)
{
    struct variant *variant = data;
    g_free(variant->name);
    g_free(variant->machine);
    g_free(variant->location);
    g_ptr_array_unref(variant->overrides);
    g_free(variant);
}

static void free_workload(void *data)
{
    struct workload *workload = data;
    g_free(workload->name);
    g_free(workload->location);
    g_strfreev(workload->command);
    g_free(workload->trace);
    g_free(workload->input);
    g_ptr_array_unref(workload->options);
    g_free(workload);
}

struct study *study_new(size_t most_points)
{
    struct study *study = g_new0(struct study, 1);
    study->most_points = most_points;
    study->machines = g_ptr_array_new_with_free_func(free_variant);
    study->groups = g_ptr_array_new_with_free_func(free_variant);
    study->factors = g_ptr_array_new_with_free_func(free_variant);
    study->overrides = g_ptr_array_new_with_free_func(g_free);
    study->variations = g_ptr_array_new_with_free_func((GDestroyNotify)variation_free);
    study->workloads = g_ptr_array_new_with_free_func(free_workload);
    return study;
}

void study_free(struct study *study)
{
    GPtrArray *lists[] = {study->machines,   study->groups,    study->overrides,
                          study->variations, study->workloads, study->factors};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_ptr_array_unref(lists[i]);
    g_free(study->name);
    g_free(study->goal);
    g_free(study);
}

struct variant *study_add_variant(GPtrArray *variants, const char *name, const char *machine)
{
    struct variant *variant = g_new(struct variant, 1);
    *variant = (struct variant){g_strdup(name), g_strdup(machine), NULL,
                                g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(variants, variant);
    return variant;
}

struct workload *study_add_workload(struct study *study)
{
    struct workload *workload = g_new0(struct workload, 1);
    workload->options = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(study->workloads, workload);
    return workload;
}

struct variation *study_add_variation(struct study *study, const char *key, GError **error)
{
    for (unsigned i = 0; i < study->variations->len; i++) {
        if (g_str_equal(((struct variation *)study->variations->pdata[i])->key, key)) {
            (void)fail(error, "%s is varied twice; give all its values in one list", key);
            return NULL;
        }
    }
    struct variation *variation = variation_new(key, study->most_points, error);
    if (variation)
        g_ptr_array_add(study->variations, variation);
    return variation;
}

bool study_add_override(GPtrArray *overrides, const char *key, const char *value, GError **error)
{
    if (!variation_check_key(key, error))
        return false;
    g_ptr_array_add(overrides, g_strconcat(key, "=", value, NULL));
    return true;
}

void workload_add_option(struct workload *workload, const char *name, const char *value)
{
    g_ptr_array_add(workload->options, g_strconcat("--", name, value ? "=" : NULL, value, NULL));
}

bool workload_has_option(const struct workload *workload, const char *name)
{
    for (unsigned i = 0; i < workload->options->len; i++) {
        const char *option = (char *)workload->options->pdata[i] + strlen("--");
        if (g_str_has_prefix(option, name) && strcspn(option, "=") == strlen(name))
            return true;
    }
    return false;
}

const char *study_title(const struct study *study)
{
    return study->name ? study->name : ((struct workload *)study->workloads->pdata[0])->name;
}

bool study_blame(const char *location, GError **error)
{
    if (location)
        g_prefix_error(error, "%s: ", location);
    return false;
}

static void add_combination(struct study *study, unsigned bits)
{
    struct variant *group = study_add_variant(study->groups, NULL, NULL);
    GString *name = g_string_new(bits ? "" : "none");
    for (unsigned i = 0; i < study->factors->len; i++) {
        const struct variant *factor = study->factors->pdata[i];
        if (!(bits >> i & 1))
            continue;
        g_string_append_printf(name, "%s%s", name->len ? " + " : "", factor->name);
        for (unsigned o = 0; o < factor->overrides->len; o++)
            g_ptr_array_add(group->overrides, g_strdup(factor->overrides->pdata[o]));
    }
    group->name = g_string_free(name, false);
}

static bool combine_factors(struct study *study, GError **error)
{
    if (!study->factors->len)
        return !study->goal || fail(error, "'against' needs 'factors', which lead towards it");
    if (study->machines->len > 1 || study->groups->len || study->variations->len)
        return fail(error, "a study with 'factors' has one machine, and no 'settings' or 'vary'");
    if (study->factors->len > SHARES_MAX_FACTORS)
        return fail(error, "more than %d factors; each doubles the points, so merge some",
                    SHARES_MAX_FACTORS);
    for (unsigned bits = 0; bits < 1U << study->factors->len; bits++)
        add_combination(study, bits);
    if (!study->goal)
        return true;
    study_add_variant(study->groups, study->goal, study->goal);
    g_autoptr(machine_t) goal = machine_describe(study->goal, NULL, error);
    return goal != NULL;
}

static bool check_size(const struct study *study, GError **error)
{
    double count =
        (double)study->machines->len * MAX(study->groups->len, 1) * study->workloads->len;
    for (unsigned i = 0; i < study->variations->len; i++)
        count *= ((struct variation *)study->variations->pdata[i])->count;
    return count <= (double)study->most_points ||
           fail(error,
                "this sweep has %.15g points, and the limit is %zu; vary fewer values, give a "
                "range a step such as :x2, or raise --max-points",
                count, study->most_points);
}

/* As a shell's <(...) is. The points do not inherit it, and only one could read it. */
static bool check_no_descriptor(const char *word, GError **error)
{
    return !g_regex_match_simple("(^|=)/(dev|proc/self)/fd/([3-9]|\\d\\d+)$", word, G_REGEX_RAW,
                                 0) ||
           fail(error, "%s is open only in this process; give a file, which each point can read",
                word);
}

static bool check_file(const char *path, GError **error)
{
    if (access(path, R_OK) != 0)
        return fail(error, "%s: %s; check the path", path, g_strerror(errno));
    return true;
}

static bool check_program(char *const *command, GError **error)
{
    for (char *const *word = command; *word; word++)
        if (!check_no_descriptor(*word, error))
            return false;
    const char *prefix = g_getenv("QEMU_LD_PREFIX");
    g_autofree char *path = program_search(command[0], error);
    g_autoptr(program_t) program =
        path ? program_open(path, command, prefix ? prefix : "", error) : NULL;
    return program != NULL;
}

static bool check_workload(const struct workload *workload, GError **error)
{
    if (workload->command)
        return check_program(workload->command, error) &&
               (!workload->input || check_file(workload->input, error));
    if (workload->must_execute || workload->input)
        return fail(error, "a trace is not executed, so it takes neither 'execute' nor 'stdin'");
    return check_file(workload->trace, error) &&
           (g_file_test(workload->trace, G_FILE_TEST_IS_REGULAR) ||
            fail(error, "%s is not a regular file, and each point must read the trace anew",
                 workload->trace));
}

static void name_workload(struct workload *workload)
{
    char *const *command = workload->command;
    g_autofree char *file = command ? g_path_get_basename(command[0]) : g_strdup(workload->trace);
    g_autofree char *arguments =
        command && command[1] ? g_strjoinv(" ", (char **)command + 1) : NULL;
    workload->name = g_strjoin(" ", file, arguments, NULL);
}

static bool finish_workloads(struct study *study, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < study->workloads->len; i++) {
        struct workload *workload = study->workloads->pdata[i];
        if (!check_workload(workload, error))
            return study_blame(workload->location, error);
        if (!workload->name)
            name_workload(workload);
        if (!g_hash_table_add(names, workload->name)) {
            (void)fail(error, "two workloads are called '%s'; give each its own name in a study",
                       workload->name);
            return study_blame(workload->location, error);
        }
    }
    return true;
}

static bool check_machines(const struct study *study, GError **error)
{
    for (unsigned i = 0; i < study->machines->len; i++) {
        const struct variant *variant = study->machines->pdata[i];
        g_autoptr(machine_t) machine = machine_describe(variant->machine, NULL, error);
        if (!machine)
            return study_blame(variant->location, error);
    }
    return true;
}

bool study_finish(struct study *study, GError **error)
{
    return combine_factors(study, error) && check_size(study, error) &&
           check_machines(study, error) && finish_workloads(study, error);
}
