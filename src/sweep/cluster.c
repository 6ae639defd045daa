/* cluster.c: a sweep's points as Slurm tasks.
 *
 * The sweep writes a plan of all its points into a folder named by their keys, so a sweep that was
 * killed finds its tasks again. Each task runs its own line of the plan, and leaves its figures in
 * the store, or its error in that folder. One that leaves neither was lost.
 */
#include "base/home.h"
#include "report/json_values.h"
#include "sweep/content.h"
#include "sweep/session.h"
#include "sweep/slurm.h"
#include "sweep/task.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

/* Arguments and variables may be any bytes, which JSON cannot hold. */
#define TASK_FORMAT "(^aay^ayssi)" /* arguments, input, key, machine digest, status */
#define PLAN_FORMAT \
    "(s^ay^aay^ayb@a(aayayssi))" /* version, store, environment, folder, null, tasks */
#define PLAN_TYPE G_VARIANT_TYPE("(sayaayayba(aayayssi))")

struct gathering {
    struct session *session;
    struct workspace *folder;
    size_t total;
    GPtrArray *moved; /* the paths of the recordings and input that it took in */
};

static char *key_of_all(const struct sweep *sweep)
{
    g_autofree const char **keys = g_new0(const char *, sweep->point_count + 1);
    for (size_t i = 0; i < sweep->point_count; i++)
        keys[i] = sweep->points[i].key ? sweep->points[i].key : "";
    return content_of_texts(keys);
}

/* Moves a file of the sweep's private workspace to where it outlasts a kill. */
static bool take_in(struct gathering *gathering, char **path, GError **error)
{
    if (!*path || !g_str_has_prefix(*path, gathering->session->workspace->path))
        return true;
    g_autofree char *old = *path, *name = g_path_get_basename(old);
    *path = g_build_filename(gathering->folder->path, name, NULL);
    g_ptr_array_add(gathering->moved, *path);
    return rename(old, *path) == 0 || errno == ENOENT ||
           fail(error, "cannot write %s: %s", *path, g_strerror(errno));
}

static bool take_in_all(struct gathering *gathering, GError **error)
{
    const GPtrArray *supplies = gathering->session->sweep->supplies;
    for (unsigned i = 0; i < supplies->len; i++)
        if (!take_in(gathering, &((struct supply *)supplies->pdata[i])->trace, error))
            return false;
    return take_in(gathering, &gathering->session->surroundings.input, error);
}

static GVariant *pack_task(const struct session *session, const struct point *point)
{
    if (!point->key)
        return g_variant_new(TASK_FORMAT, (char *[]){NULL}, "", "", "", 0);
    g_auto(GStrv) arguments = task_arguments(point->supply, point->design);
    const char *input = surroundings_of(session, point->workload).input;
    bool needs_input = point->supply->reason && *input;
    return g_variant_new(TASK_FORMAT, arguments, needs_input ? input : "/dev/null", point->key,
                         point->design->digest, point->workload->exit_status);
}

static bool write_plan(const struct session *session, const char *path, GError **error)
{
    const struct sweep *sweep = session->sweep;
    g_autofree GVariant **tasks = g_new(GVariant *, sweep->point_count);
    for (size_t i = 0; i < sweep->point_count; i++)
        tasks[i] = pack_task(session, &sweep->points[i]);
    const struct surroundings *surroundings = &session->surroundings;
    g_autoptr(GVariant) plan = g_variant_ref_sink(
        g_variant_new(PLAN_FORMAT, session->simulator, session->options->store,
                      surroundings->environment, surroundings->folder, surroundings->writes_to_null,
                      g_variant_new_array(NULL, tasks, sweep->point_count)));
    return g_file_set_contents_full(
        path, g_variant_get_data(plan), (gssize)g_variant_get_size(plan),
        G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600, error);
}

static bool is_done(void *context, uint32_t task)
{
    const struct gathering *gathering = context;
    struct point *point = &gathering->session->sweep->points[task];
    if (!point->figures && !point->error)
        point->figures = store_get(gathering->session->options->store, point->key);
    if (!point->figures && !point->error) {
        g_autoptr(json_t) failure = store_get(gathering->folder->path, point->key);
        point->error = g_strdup(json_string_value(json_object_get(failure, "error")));
    }
    return point->figures || point->error;
}

static void show_progress(void *context, size_t done)
{
    const struct gathering *gathering = context;
    gathering->session->options->on_progress("points", done, gathering->total);
}

static void note_lost(void *context, uint32_t task, const char *reason)
{
    const struct gathering *gathering = context;
    if (is_done(context, task))
        return;
    gathering->session->sweep->points[task].error =
        g_strconcat("its Slurm task was lost: ", reason, NULL);
    gathering->folder->is_kept = true; /* for the log that the reason names */
}

static bool submit(struct gathering *gathering, const GPtrArray *points, char *plan, GError **error)
{
    const struct session *session = gathering->session;
    g_autofree uint32_t *tasks = g_new(uint32_t, points->len);
    for (unsigned i = 0; i < points->len; i++) {
        const struct point *point = points->pdata[i];
        tasks[i] = (uint32_t)(point - session->sweep->points);
        store_remove(gathering->folder->path, point->key);
        if (session->options->reruns)
            store_remove(session->options->store, point->key);
    }
    struct slurm_batch batch = {
        .name = study_title(session->sweep->study),
        .folder = gathering->folder->path,
        .command = (char *[]){(char *)home_executable(), "sweep", RUNNER_TASK_OPTION, plan, NULL},
        .options = session->options->sbatch_options,
        .tasks = tasks,
        .task_count = points->len,
        .retries = session->options->retries,
        .is_done = is_done,
        .on_progress = show_progress,
        .on_lost = note_lost,
        .context = gathering,
    };
    return slurm_run(&batch, error);
}

bool cluster_run(struct session *session, const GPtrArray *points, GError **error)
{
    process_stop_on_input(-1);
    g_autofree char *key = key_of_all(session->sweep);
    g_autoptr(workspace_t) folder = workspace_open(session->options->store, key, error);
    if (!folder)
        return false;
    g_autoptr(GPtrArray) moved = g_ptr_array_new();
    struct gathering gathering = {session, folder, points->len, moved};
    g_autofree char *plan = g_build_filename(folder->path, "plan", NULL);
    bool ok = take_in_all(&gathering, error) && write_plan(session, plan, error) &&
              submit(&gathering, points, plan, error);
    folder->is_kept |= !ok;
    /* Otherwise the tasks may still be running. */
    bool has_ended = ok || process_caught_signal() == SIGINT || process_caught_signal() == SIGTERM;
    for (unsigned i = 0; has_ended && i < moved->len; i++)
        unlink(moved->pdata[i]);
    return ok;
}

static bool run_packed(GVariant *packed, struct task task, const char *store, const char *workspace,
                       GError **error)
{
    g_auto(GStrv) arguments = NULL;
    g_autofree char *input = NULL, *key = NULL, *digest = NULL;
    g_variant_get(packed, TASK_FORMAT, &arguments, &input, &key, &digest, &task.exit_status);
    task.arguments = arguments;
    task.surroundings.input = input;
    task.machine_digest = digest;
    g_autoptr(GError) problem = NULL;
    g_autoptr(json_t) figures = task_run(&task, &problem);
    if (figures)
        return store_put(store, key, figures, error);
    if (process_caught_signal() || g_error_matches(problem, error_domain(), TASK_LOST))
        return fail(error, "%s", problem->message);
    g_autoptr(json_t) failure = json_pack("{s:o}", "error", json_text(problem->message));
    return store_put(workspace, key, failure, error);
}

bool runner_run_planned(const char *plan_path, const char *number, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(plan_path, false, error);
    if (!file)
        return false;
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(file);
    g_autoptr(GVariant) plan =
        g_variant_ref_sink(g_variant_new_from_bytes(PLAN_TYPE, bytes, false));
    g_autoptr(GVariant) tasks = NULL;
    g_autofree char *version = NULL, *store = NULL, *folder = NULL;
    g_auto(GStrv) environment = NULL;
    gboolean writes_to_null;
    g_variant_get(plan, PLAN_FORMAT, &version, &store, &environment, &folder, &writes_to_null,
                  &tasks);
    guint64 index;
    g_autofree char *simulator = content_of_simulator();
    if (!g_str_equal(version, simulator) ||
        !g_ascii_string_to_unsigned(number, 10, 0, G_MAXUINT32, &index, NULL) ||
        index >= g_variant_n_children(tasks))
        return fail(error, "%s is not this cputwin's plan of a task %s", plan_path, number);
    g_autoptr(GVariant) packed = g_variant_get_child_value(tasks, index);
    g_autofree char *workspace = g_path_get_dirname(plan_path);
    process_catch_signals();
    return run_packed(packed,
                      (struct task){.surroundings = {environment, folder, NULL, writes_to_null}},
                      store, workspace, error);
}
