/* supply.c: surveys each workload, and records those that can be replayed.
 *
 * A survey is one execution, which shows the files that the program depends on, and whether it has
 * threads or reads its clock. It is kept, so while those files are unchanged a later sweep executes
 * the program only if it needs a recording.
 */
#include "ledger.h"
#include "report/json_values.h"
#include "sweep/content.h"
#include "sweep/inputs.h"
#include "sweep/session.h"
#include "sweep/task.h"
#include "trace/trace.h"

#include <unistd.h>

static char *reason_asked(const struct workload *workload)
{
    for (size_t i = 0; i < WORKLOAD_OPTION_COUNT; i++)
        if (workload_options[i].needs_execution &&
            workload_has_option(workload, workload_options[i].name))
            return g_strdup_printf("it has --%s", workload_options[i].name);
    return workload->must_execute ? g_strdup("that was asked for") : NULL;
}

const char *supply_scratch(const struct supply *supply)
{
    return json_string_value(json_object_get(supply->inputs, "scratch"));
}

static char *reason_found(struct trace_summary summary)
{
    return g_strdup(summary.threads > 1  ? "it has threads or child processes"
                    : summary.read_clock ? "it reads its clock"
                                         : NULL);
}

/* Of all that is known before the program executes. */
static char *survey_key(const struct session *session, const struct supply *supply)
{
    const struct workload *workload = supply->workload;
    struct surroundings surroundings = surroundings_of(session, workload);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char *input = g_file_test(surroundings.input, G_FILE_TEST_IS_REGULAR)
                                 ? inputs_file_state(surroundings.input)
                                 : g_strdup(surroundings.input);
    g_autofree char *program = g_find_program_in_path(workload->command[0]);
    g_autofree char *script = inputs_file_state(program ? program : "");
    g_autofree char *environment = content_of_texts((const char **)surroundings.environment);
    g_autofree char *command = content_of_texts((const char **)workload->command);
    g_strv_builder_add_many(builder, session->simulator, supply->view, environment, command, script,
                            input, surroundings.folder,
                            surroundings.writes_to_null ? "null" : "pipe", NULL);
    g_autofree char *asked = reason_asked(workload);
    if (asked)
        g_strv_builder_add(builder, asked);
    for (unsigned i = 0; asked && i < workload->options->len; i++)
        g_strv_builder_add(builder, workload->options->pdata[i]);
    g_auto(GStrv) texts = g_strv_builder_end(builder);
    return content_of_texts((const char *const *)texts);
}

static char **record_arguments(const struct supply *supply)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "record", "--untimed", "-o", supply->trace, NULL);
    task_add_design(builder, supply->design);
    if (workload_has_option(supply->workload, "smt"))
        g_strv_builder_add(builder, "--smt");
    g_strv_builder_add(builder, "--");
    g_strv_builder_addv(builder, (const char **)supply->workload->command);
    return g_strv_builder_end(builder);
}

/* Returns whether it left a recording, and gives the supply a reason or an error if that is of no
 * use. A program that must be executed may well succeed on other designs, so it has no error. */
static bool record(const struct session *session, struct supply *supply,
                   const struct surroundings *surroundings, bool *is_good)
{
    unsigned number = 0;
    g_ptr_array_find(session->sweep->supplies, supply, &number);
    g_free(supply->trace);
    supply->trace = g_strdup_printf("%s/%u.trace", session->workspace->path, number);
    unlink(supply->trace);
    g_auto(GStrv) arguments = record_arguments(supply);
    g_auto(exit_report_t) report = {0};
    g_autoptr(GError) error = NULL;
    struct trace_summary summary;
    if (!process_run(arguments, surroundings, &report, &error) ||
        !(trace_summarise(supply->trace, &summary, NULL) || task_fail(&report, &error))) {
        supply->reason = g_strdup_printf("it could not be recorded (%s)", error->message);
        return false;
    }
    *is_good =
        task_check_status(summary.exit_status, supply->workload->exit_status, &report, &error);
    if ((supply->reason = reason_found(summary)))
        unlink(supply->trace);
    else if (!*is_good)
        supply->error = g_strdup(error->message);
    return true;
}

/* Executes it as one of its points, for want of a recording. */
static json_t *execute(const struct supply *supply, const struct surroundings *surroundings)
{
    g_auto(GStrv) arguments = task_arguments(supply, supply->design);
    return task_run(&(struct task){arguments, *surroundings, supply->design->digest,
                                   supply->workload->exit_status},
                    NULL);
}

struct survey {
    json_t *inputs;  /* NULL if the program failed, and so may not have come to all of them */
    json_t *figures; /* of the supply's design, if that is how it executed */
    bool is_recorded;
};

static struct survey take_survey(const struct session *session, struct supply *supply)
{
    struct survey survey = {0};
    struct surroundings surroundings = surroundings_of(session, supply->workload);
    g_auto(mailbox_t) ledger = mailbox_new();
    g_auto(GStrv) environment =
        g_environ_setenv(g_strdupv(surroundings.environment), LEDGER_VARIABLE, ledger.path, true);
    surroundings.environment = environment;
    bool is_good = false;
    g_free(supply->reason);
    supply->reason = reason_asked(supply->workload);
    survey.is_recorded = !supply->reason && record(session, supply, &surroundings, &is_good);
    if (!survey.is_recorded && !process_must_stop())
        is_good = (survey.figures = execute(supply, &surroundings)) != NULL;
    size_t length;
    g_autofree char *entries = NULL;
    if (is_good && g_file_get_contents(ledger.path, &entries, &length, NULL) && length)
        survey.inputs = inputs_from_ledger(entries, length, session->options->outputs);
    return survey;
}

/* With no `inputs`, its points get keys that no later sweep will have. */
static void adopt(struct supply *supply, const char *key, json_t *inputs)
{
    g_autofree char *files = inputs ? json_dumps(json_object_get(inputs, "files"), JSON_SORT_KEYS)
                                    : g_uuid_string_random();
    supply->digest = CONTENT_OF(key, files);
    supply->inputs = json_incref(inputs);
}

/* An invalid design, such as one whose plug-in crashes, must not cost the others their recording.
 */
static struct survey take_any_survey(const struct session *session, struct supply *supply)
{
    g_autoptr(GPtrArray) designs = g_ptr_array_new();
    for (size_t i = 0; i < session->sweep->point_count; i++)
        if (session->sweep->points[i].supply == supply)
            g_ptr_array_add(designs, (void *)session->sweep->points[i].design);
    const unsigned tries[] = {0, designs->len - 1, designs->len / 2};
    struct survey survey = {0};
    for (size_t i = 0; i < MIN(designs->len, G_N_ELEMENTS(tries)); i++) {
        supply->design = designs->pdata[tries[i]];
        survey = take_survey(session, supply);
        if (survey.is_recorded || survey.figures || process_must_stop())
            break;
    }
    return survey;
}

static void survey_anew(const struct session *session, struct supply *supply, const char *key)
{
    struct survey survey = take_any_survey(session, supply);
    /* A first execution may fill a cache of the program's, which its points would then find. */
    if (supply->reason && document_field(survey.inputs, "changed")) {
        json_decref(survey.inputs);
        json_decref(survey.figures);
        survey = take_survey(session, supply);
    }
    g_autoptr(json_t) inputs = survey.inputs;
    if (!supply->digest)
        adopt(supply, key, inputs);
    supply->figures = survey.figures;
    if (!inputs || supply->is_recalled || process_must_stop())
        return;
    put_text(inputs, "reason", survey.is_recorded ? supply->reason : NULL);
    (void)store_put(session->options->store, key, inputs, NULL);
}

static bool lacks_points(const struct session *session, const struct supply *supply)
{
    const struct sweep *sweep = session->sweep;
    for (size_t i = 0; i < sweep->point_count; i++) {
        if (sweep->points[i].supply != supply)
            continue;
        g_autofree char *key = session_point_key(session, &sweep->points[i]);
        g_autoptr(json_t) figures = store_get(session->options->store, key);
        if (!figures)
            return true;
    }
    return false;
}

static void prepare(struct session *session, void *item)
{
    struct supply *supply = item;
    if (supply->workload->trace) {
        supply->trace = g_strdup(supply->workload->trace);
        supply->inputs = inputs_of_file(supply->trace);
        supply->digest = inputs_file_state(supply->trace);
        return;
    }
    G_GNUC_UNUSED g_autoptr(GMutexLocker) alone =
        supply_scratch(supply->first) ? g_mutex_locker_new(&session->scratch_lock) : NULL;
    g_autofree char *key = survey_key(session, supply);
    g_autoptr(json_t) kept =
        session->options->reruns ? NULL : store_get(session->options->store, key);
    g_autofree char *stale = inputs_find_stale(kept, session->options->outputs);
    if ((supply->is_recalled = kept && !stale)) {
        adopt(supply, key, kept);
        if (!(supply->reason = reason_asked(supply->workload)))
            supply->reason = g_strdup(json_string_value(json_object_get(kept, "reason")));
    }
    if (!supply->is_recalled || (!supply->reason && lacks_points(session, supply)))
        survey_anew(session, supply, key);
}

/* A workload's first supply goes ahead, to show whether the others may execute side by side. */
void supplies_prepare(struct session *session)
{
    const GPtrArray *supplies = session->sweep->supplies;
    g_autoptr(GPtrArray) firsts = g_ptr_array_new(), others = g_ptr_array_new();
    for (unsigned i = 0; i < supplies->len; i++) {
        struct supply *supply = supplies->pdata[i];
        supply_forget(supply);
        if (supply->first == supply)
            g_ptr_array_add(firsts, supply);
    }
    crew_run(session, "workloads ready", prepare, firsts);
    for (unsigned i = 0; i < supplies->len; i++) {
        struct supply *supply = supplies->pdata[i];
        const struct supply *first = supply->first;
        if (first == supply)
            continue;
        if (first->reason && first->inputs) {
            supply->reason = g_strdup(first->reason);
            supply->digest = g_strdup(first->digest);
            supply->inputs = json_incref(first->inputs);
        } else {
            g_ptr_array_add(others, supply);
        }
    }
    crew_run(session, "further recordings", prepare, others);
}
