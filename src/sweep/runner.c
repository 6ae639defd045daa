#include "sweep/runner.h"

#include "sweep/content.h"
#include "sweep/inputs.h"
#include "sweep/session.h"
#include "sweep/slurm.h"
#include "sweep/task.h"

#include <signal.h>

char *session_point_key(const struct session *session, const struct point *point)
{
    const struct workload *workload = point->workload;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char *status = g_strdup_printf("%d", workload->exit_status);
    g_strv_builder_add_many(builder, session->simulator, point->design->digest,
                            point->supply->digest, status, NULL);
    for (unsigned i = 0; i < workload->options->len; i++)
        g_strv_builder_add(builder, workload->options->pdata[i]);
    g_auto(GStrv) texts = g_strv_builder_end(builder);
    return content_of_texts((const char *const *)texts);
}

static void keep(struct session *session, const struct point *point)
{
    static GMutex warnings_lock;
    g_autoptr(GError) error = NULL;
    if (store_put(session->options->store, point->key, point->figures, &error))
        return;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&warnings_lock);
    const char *cause = g_strrstr(error->message, ": ");
    sweep_warn(session->sweep, "some points could not be kept in %s%s; they would run again",
               session->options->store, cause ? cause : "");
}

static void run_point(struct session *session, void *item)
{
    struct point *point = item;
    const struct supply *supply = point->supply;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) alone = supply->reason && supply_scratch(supply)
                                                      ? g_mutex_locker_new(&session->scratch_lock)
                                                      : NULL;
    g_auto(GStrv) arguments = task_arguments(supply, point->design);
    struct task task = {arguments, surroundings_of(session, point->workload), point->design->digest,
                        point->workload->exit_status};
    g_autoptr(GError) error = NULL;
    if ((point->figures = task_run(&task, &error)))
        keep(session, point);
    else
        point->error = g_strdup(error->message);
}

/* Fills in what is kept. `leaders` gets, for each other key, the point that is to run. */
static GPtrArray *find_missing(struct session *session, GHashTable *leaders)
{
    struct sweep *sweep = session->sweep;
    GPtrArray *missing = g_ptr_array_new();
    for (struct point *point = sweep->points; point < sweep->points + sweep->point_count; point++) {
        if (!point->supply)
            continue;
        g_clear_pointer(&point->key, g_free);
        g_clear_pointer(&point->figures, json_decref);
        g_free(point->error);
        if ((point->error = g_strdup(point->supply->error)))
            continue;
        point->key = session_point_key(session, point);
        point->figures =
            session->options->reruns ? NULL : store_get(session->options->store, point->key);
        point->is_reused = point->figures != NULL;
        if (!point->figures && point->design == point->supply->design &&
            (point->figures = json_incref(point->supply->figures)))
            keep(session, point);
        if (!point->figures && !g_hash_table_contains(leaders, point->key)) {
            g_hash_table_insert(leaders, point->key, point);
            g_ptr_array_add(missing, point);
        }
    }
    return missing;
}

static void follow_leaders(struct sweep *sweep, GHashTable *leaders)
{
    for (struct point *point = sweep->points; point < sweep->points + sweep->point_count; point++) {
        const struct point *leader = point->key ? g_hash_table_lookup(leaders, point->key) : NULL;
        if (leader && leader != point && !point->figures) {
            point->figures = json_incref(leader->figures);
            point->error = g_strdup(leader->error);
        }
    }
}

static bool attempt(struct session *session, GError **error)
{
    supplies_prepare(session);
    if (process_must_stop())
        return true;
    g_autoptr(GHashTable) leaders = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) missing = find_missing(session, leaders);
    bool ok = true;
    if (!session->options->uses_slurm)
        crew_run(session, "points", run_point, missing);
    else if (missing->len)
        ok = cluster_run(session, missing, error);
    follow_leaders(session->sweep, leaders);
    return ok;
}

/* The points that executed after such a change are not those of their keys. */
static void forget_if_stale(struct session *session, const struct supply *supply)
{
    struct sweep *sweep = session->sweep;
    g_autofree char *stale = inputs_find_stale(supply->inputs, session->options->outputs);
    if (!stale)
        return;
    sweep_warn(sweep, "%s: %s changed during the sweep, so its points may have had different input",
               supply->workload->name, stale);
    for (struct point *point = sweep->points; point < sweep->points + sweep->point_count; point++)
        if (point->supply && point->supply->inputs == supply->inputs && point->key &&
            !point->is_reused)
            store_remove(session->options->store, point->key);
}

static void review_files(struct session *session, const struct supply *supply)
{
    const char *name = supply->workload->name, *scratch = supply_scratch(supply);
    bool is_own_recording = !supply->reason && !supply->workload->trace;
    if (is_own_recording || (supply != supply->first && supply->inputs == supply->first->inputs))
        return;
    forget_if_stale(session, supply);
    if (scratch && session->options->uses_slurm)
        sweep_warn(
            session->sweep,
            "%s: it works in %s, which tasks that ran at once may have spoiled for each other",
            name, scratch);
    else if (scratch && session->options->jobs > 1)
        sweep_warn(session->sweep, "%s: it works in %s, so its points run one at a time", name,
                   scratch);
}

static void gather_warnings(struct session *session)
{
    struct sweep *sweep = session->sweep;
    for (struct point *point = sweep->points; point < sweep->points + sweep->point_count; point++) {
        const json_t *warnings = json_object_get(point->figures, "warnings");
        for (size_t i = 0; i < json_array_size(warnings); i++)
            sweep_warn(sweep, "%s: %s", point->workload->name,
                       json_string_value(json_array_get(warnings, i)));
    }
    for (unsigned i = 0; i < sweep->supplies->len; i++)
        review_files(session, sweep->supplies->pdata[i]);
}

static bool run_session(struct session *session, GError **error)
{
    if (!surroundings_take(session, error) || !attempt(session, error))
        return false;
    bool has_late_input = process_must_stop() && !process_caught_signal();
    return !has_late_input || (surroundings_save_input(session, error) && attempt(session, error));
}

bool runner_run(struct sweep *sweep, const struct runner_options *options, GError **error)
{
    if (options->uses_slurm && !slurm_check(options->sbatch_options, error))
        return false;
    signal(SIGCHLD, SIG_DFL);
    signal(SIGXFSZ, SIG_IGN);
    process_catch_signals();
    g_autoptr(workspace_t) workspace = workspace_new(options->store, error);
    if (!workspace)
        return false;
    g_autofree char *simulator = content_of_simulator();
    struct session session = {
        .sweep = sweep, .options = options, .workspace = workspace, .simulator = simulator};
    bool ok = run_session(&session, error);
    surroundings_clear(&session.surroundings);
    gather_warnings(&session);
    if (process_caught_signal()) {
        g_clear_error(error);
        return fail_as(error, RUNNER_SIGNAL_BASE + process_caught_signal(),
                       "interrupted with %zu of %zu points finished and kept; the same command "
                       "resumes",
                       sweep_count(sweep).finished, sweep->point_count);
    }
    sweep_rank(sweep);
    return ok;
}
