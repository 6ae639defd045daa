/* surroundings.c: the environment, input and output that every execution of a sweep gets.
 *
 * They are this process's own as far as that can be, so that a row equals the single run.
 */
#include "sweep/content.h"
#include "sweep/session.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PATIENCE_MS = 200, MAX_PIPED_GIB = 4 };

static const char null_path[] = "/dev/null";

static bool is_same(int fd, const char *path)
{
    struct stat a, b;
    return path && fstat(fd, &a) == 0 && stat(path, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static bool copy_input(FILE *copy, const char *path, GError **error)
{
    char bytes[1 << 16];
    uint64_t total = 0;
    for (ssize_t count;
         !process_caught_signal() && (count = read(STDIN_FILENO, bytes, sizeof bytes));) {
        if (count < 0 && (errno == EINTR || errno == EAGAIN)) {
            poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, PATIENCE_MS);
            continue;
        }
        if (count < 0 || fwrite(bytes, 1, (size_t)count, copy) != (size_t)count ||
            fflush(copy) != 0)
            return fail(error, "cannot copy standard input to %s: %s", path, g_strerror(errno));
        total += (uint64_t)count;
        if (total >> 30 >= MAX_PIPED_GIB)
            return fail(error, "standard input is over %d GiB; give it as a file", MAX_PIPED_GIB);
    }
    return true;
}

bool surroundings_save_input(struct session *session, GError **error)
{
    process_stop_on_input(-1);
    g_free(session->surroundings.input);
    char *path = session->surroundings.input =
        g_build_filename(session->workspace->path, "input", NULL);
    FILE *copy = fopen(path, "wbe");
    if (!copy)
        return fail(error, "cannot write %s: %s", path, g_strerror(errno));
    bool ok = copy_input(copy, path, error);
    fclose(copy);
    /* A program may do other work for another date: gzip stores it. */
    utimensat(AT_FDCWD, path, (struct timespec[]){{1, 0}, {1, 0}}, 0);
    return ok;
}

static bool take_input(struct session *session, GError **error)
{
    struct stat status;
    char **input = &session->surroundings.input;
    if (!session->options->takes_input || fstat(STDIN_FILENO, &status) != 0 ||
        isatty(STDIN_FILENO) || (fcntl(STDIN_FILENO, F_GETFL) & O_ACCMODE) == O_WRONLY) {
        *input = g_strdup(null_path);
        return true;
    }
    *input = g_file_read_link("/proc/self/fd/0", NULL);
    bool is_file = S_ISREG(status.st_mode), uses_slurm = session->options->uses_slurm;
    if (is_same(STDIN_FILENO, *input) &&
        (S_ISCHR(status.st_mode) || (is_file && !uses_slurm && !lseek(STDIN_FILENO, 0, SEEK_CUR))))
        return true;
    if (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, PATIENCE_MS) > 0)
        return surroundings_save_input(session, error);
    g_free(*input);
    *input = g_strdup("");
    process_stop_on_input(STDIN_FILENO);
    return true;
}

/* Those that tell one login, terminal or command line from the next. */
static bool is_fleeting(const char *variable)
{
    return g_regex_match_simple("^(_|OLDPWD|SHLVL|SSH_\\w+|XDG_SESSION_\\w+|XDG_VTNR|TERM|TMUX\\w*|"
                                "STY|WINDOW(ID)?|\\w*TERM\\w*_(SESSION_ID|SCREEN|SERVICE)|GPG_TTY|"
                                "COLUMNS|LINES|INVOCATION_ID|JOURNAL_STREAM|SYSTEMD_EXEC_PID)=",
                                variable, G_REGEX_RAW, 0) &&
           g_utf8_validate(variable, -1, NULL);
}

/* The fleeting variables as text, and null in the place of each other one, which may be a secret.
 */
static json_t *outline_of(const struct surroundings *surroundings)
{
    json_t *variables = json_array();
    for (char **variable = surroundings->environment; *variable; variable++)
        json_array_append_new(variables,
                              is_fleeting(*variable) ? json_string(*variable) : json_null());
    return json_pack("{s:o, s:b}", "environment", variables, "writes_to_null",
                     surroundings->writes_to_null);
}

static void restore(struct surroundings *surroundings, const json_t *outline, char *const *lasting)
{
    const json_t *variables = json_object_get(outline, "environment");
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (size_t i = 0; i < json_array_size(variables); i++) {
        const char *own = json_string_value(json_array_get(variables, i));
        if (own || *lasting)
            g_strv_builder_add(builder, own ? own : *lasting++);
    }
    g_strfreev(surroundings->environment);
    surroundings->environment = g_strv_builder_end(builder);
    surroundings->writes_to_null = json_is_true(json_object_get(outline, "writes_to_null"));
}

static char *outline_key(const struct session *session, char *const *lasting)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "surroundings", session->surroundings.folder, NULL);
    g_strv_builder_addv(builder, (const char **)lasting);
    for (size_t i = 0; i < session->sweep->point_count; i++) {
        const struct point *point = &session->sweep->points[i];
        g_strv_builder_add_many(builder, point->workload->name, point->design->digest, NULL);
    }
    g_auto(GStrv) texts = g_strv_builder_end(builder);
    return content_of_texts((const char *const *)texts);
}

/* Any variable moves the stack, so the same sweep in a new login would find nothing kept. */
static void recall_earlier(struct session *session)
{
    struct surroundings *surroundings = &session->surroundings;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (char **variable = surroundings->environment; *variable; variable++)
        if (!is_fleeting(*variable))
            g_strv_builder_add(builder, *variable);
    g_auto(GStrv) lasting = g_strv_builder_end(builder);
    g_autofree char *key = outline_key(session, lasting);
    g_autoptr(json_t) now = outline_of(surroundings);
    g_autoptr(json_t) earlier =
        session->options->reruns ? NULL : store_get(session->options->store, key);
    if (!earlier) {
        (void)store_put(session->options->store, key, now, NULL);
    } else if (!json_equal(earlier, now)) {
        restore(surroundings, earlier, lasting);
        sweep_warn(session->sweep,
                   "to reuse its points, programs got an earlier sweep's login variables and kind "
                   "of output, so a single run from here may differ slightly; --rerun takes these");
    }
}

static bool has_programs(const struct study *study)
{
    for (unsigned i = 0; i < study->workloads->len; i++)
        if (((struct workload *)study->workloads->pdata[i])->command)
            return true;
    return false;
}

bool surroundings_take(struct session *session, GError **error)
{
    session->surroundings = (struct surroundings){g_get_environ(), g_get_current_dir(), NULL,
                                                  is_same(STDOUT_FILENO, null_path)};
    if (has_programs(session->sweep->study))
        recall_earlier(session);
    return take_input(session, error);
}

void surroundings_clear(struct surroundings *surroundings)
{
    g_strfreev(surroundings->environment);
    g_free(surroundings->folder);
    g_free(surroundings->input);
}

struct surroundings surroundings_of(const struct session *session, const struct workload *workload)
{
    struct surroundings surroundings = session->surroundings;
    if (workload->input)
        surroundings.input = workload->input;
    return surroundings;
}
