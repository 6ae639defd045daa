#include "sweep/slurm_script.h"

#include <string.h>

enum { DIGEST_LENGTH = 12 };

static void append_quoted(GString *text, char *const *words)
{
    for (; words && *words; words++) {
        g_autofree char *quoted = g_shell_quote(*words);
        g_string_append_printf(text, "%s ", quoted);
    }
}

static void append_digest(GString *name, const char *folder, char *const *words)
{
    g_autoptr(GString) text = g_string_new(folder);
    append_quoted(text, words);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
    g_string_append_printf(name, "%.*s-", DIGEST_LENGTH, digest);
}

/* The name is array-BATCH-OPTIONS-BASE.sh. This is all that precedes the base. */
static char *stem_of(const struct slurm_batch *batch)
{
    GString *stem = g_string_new("/array-");
    append_digest(stem, batch->folder, batch->command);
    append_digest(stem, "", batch->options);
    return g_string_free(stem, false);
}

char *slurm_script_write(const struct slurm_batch *batch, uint32_t base, GError **error)
{
    g_autofree char *stem = stem_of(batch), *folder = g_shell_quote(batch->folder);
    g_autofree char *path = g_strdup_printf("%s%s%u.sh", batch->folder, stem, base);
    g_autoptr(GString) text = g_string_new("#!/bin/sh\n");
    g_string_append_printf(text, "task=$((%u + SLURM_ARRAY_TASK_ID))\n", base);
    g_string_append_printf(text, "exec >%s/task-$task.log 2>&1\nexec ", folder);
    append_quoted(text, batch->command);
    g_string_append(text, "$task\n");
    g_autoptr(GError) problem = NULL;
    if (g_file_set_contents(path, text->str, -1, &problem))
        return g_steal_pointer(&path);
    (void)fail(error, "%s", problem->message);
    return NULL;
}

bool slurm_script_recognise(const struct slurm_batch *batch, const char *command,
                            struct slurm_script *script)
{
    g_autofree char *stem = stem_of(batch);
    size_t length = strlen(stem);
    const char *name = strrchr(command, '/');
    if (!name || strlen(name) <= length || strncmp(name, stem, length - DIGEST_LENGTH - 1) != 0)
        return false;
    script->base = (uint32_t)g_ascii_strtoull(name + length, NULL, 10);
    script->has_same_options = g_str_has_prefix(name, stem);
    return true;
}

char *slurm_script_log(const struct slurm_batch *batch, uint32_t task)
{
    return g_strdup_printf("%s/task-%u.log", batch->folder, task);
}
