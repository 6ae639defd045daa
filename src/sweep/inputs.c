#include "sweep/inputs.h"

#include "ledger.h"
#include "report/json_values.h"
#include "sweep/content.h"

#include <string.h>

enum { MOST_HASHED_BYTES = 1 << 30 };

/* All that the ledger says of one path. */
struct history {
    const char *path;
    const char *stamp; /* at its first use */
    bool is_read;      /* before any write */
    bool is_written, is_scratch;
};

static bool is_output(const char *folder, const char *name, char *const *outputs)
{
    g_autofree char *path = g_canonicalize_filename(name, folder);
    return outputs && g_strv_contains((const char *const *)outputs, path);
}

static char *folder_state(const char *path, char *const *outputs)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const char *name; folder && (name = g_dir_read_name(folder));)
        if (!is_output(path, name, outputs))
            g_strv_builder_add(builder, name);
    g_auto(GStrv) names = g_strv_builder_end(builder);
    return content_of_texts((const char *const *)names);
}

char *inputs_file_state(const char *path)
{
    struct stat status;
    bool is_hashed = stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
                     status.st_size <= MOST_HASHED_BYTES && !g_str_has_prefix(path, "/usr/") &&
                     !g_str_has_prefix(path, "/lib");
    return is_hashed ? content_of_file(path) : g_strdup(ledger_stamp(path).text);
}

/* It starts with the use. */
static char *state_of(const char *path, enum ledger_use use, char *const *outputs)
{
    g_autofree char *state = use != LEDGER_READS ? g_strdup(ledger_stamp(path).text)
                             : g_file_test(path, G_FILE_TEST_IS_DIR) ? folder_state(path, outputs)
                                                                     : inputs_file_state(path);
    return g_strdup_printf("%c%s", use, state);
}

static bool is_of_kernel(const char *path)
{
    return g_str_has_prefix(path, "/proc/") || g_str_has_prefix(path, "/sys/") ||
           (g_str_has_prefix(path, "/dev/") && !g_str_has_prefix(path, "/dev/shm/"));
}

/* The histories point into the entry. */
static void take_entry(GHashTable *by_file, GPtrArray *histories, char *entry)
{
    char *space = strstr(entry, " /"), use = *entry;
    if (!space || is_of_kernel(space + 1))
        return;
    *space = '\0';
    const char *stamp = entry + 1, *path = space + 1;
    bool writes = use == LEDGER_WRITES || use == LEDGER_OWNS;
    if (writes && (g_str_equal(stamp, "folder") || g_str_equal(stamp, "special")))
        return;
    char *plain = strstr(path, "/../") ? g_strdup(path) : g_canonicalize_filename(path, NULL);
    struct history *history = g_hash_table_lookup(by_file, plain);
    if (!history) {
        history = g_new(struct history, 1);
        *history = (struct history){.path = path, .stamp = stamp};
        g_ptr_array_add(histories, history);
    }
    g_hash_table_insert(by_file, plain, history);
    history->is_read |= use == LEDGER_READS && !history->is_written;
    history->is_scratch |= use == LEDGER_OWNS || (use == LEDGER_READS && history->is_written);
    history->is_written |= writes;
}

static bool is_pipe(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISFIFO(status.st_mode);
}

/* A pipe that was read, or a file that has changed since, is in a state that never comes again. */
static char *state_found(const struct history *history, char *const *outputs)
{
    if (history->is_read && is_pipe(history->path)) {
        g_autofree char *unique = g_uuid_string_random();
        return g_strconcat("was ", unique, NULL);
    }
    if (!g_str_equal(ledger_stamp(history->path).text, history->stamp))
        return g_strconcat("was ", history->stamp, NULL);
    return state_of(history->path, history->is_read ? LEDGER_READS : LEDGER_LOOKS, outputs);
}

static void put_state(json_t *files, const struct history *history, char *const *outputs)
{
    g_autofree char *key = g_strescape(history->path, NULL), *state = state_found(history, outputs);
    put_text(files, key, state);
}

json_t *inputs_from_ledger(const char *entries, size_t length, char *const *outputs)
{
    g_autoptr(GString) copy = g_string_new_len(entries, (gssize)length);
    g_autoptr(GHashTable) by_file = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) histories = g_ptr_array_new_with_free_func(g_free);
    for (size_t at = 0, size; at < length; at += size + 1) {
        size = strlen(copy->str + at);
        take_entry(by_file, histories, copy->str + at);
    }
    json_t *inputs = json_object(), *files = put_object(inputs, "files");
    const char *changed = NULL, *scratch = NULL;
    for (unsigned i = 0; i < histories->len; i++) {
        const struct history *history = histories->pdata[i];
        if (history->is_read || !history->is_written)
            put_state(files, history, outputs);
        if (history->is_read && history->is_written &&
            !g_str_equal(ledger_stamp(history->path).text, history->stamp))
            changed = history->path;
        if (history->is_scratch || (history->is_read && history->is_written))
            scratch = history->path;
    }
    put_text(inputs, "changed", changed);
    put_text(inputs, "scratch", scratch);
    return inputs;
}

json_t *inputs_of_file(const char *path)
{
    json_t *inputs = json_object();
    struct stamp stamp = ledger_stamp(path);
    put_state(put_object(inputs, "files"), &(struct history){.path = path, .stamp = stamp.text},
              NULL);
    return inputs;
}

char *inputs_find_stale(const json_t *inputs, char *const *outputs)
{
    json_t *files = json_object_get(inputs, "files");
    for (void *at = json_object_iter(files); at; at = json_object_iter_next(files, at)) {
        const char *kept = json_string_value(json_object_iter_value(at));
        g_autofree char *path = g_strcompress(json_object_iter_key(at));
        g_autofree char *state = kept ? state_of(path, (enum ledger_use)kept[0], outputs) : NULL;
        if (!kept || !g_str_equal(state, kept))
            return g_steal_pointer(&path);
    }
    return NULL;
}
