#include "champsim/output.h"

#include "base/staged_file.h"

#include <archive.h>
#include <archive_entry.h>

enum { BUFFER_RECORDS = 1024 };

struct record_output {
    struct staged_file *file;
    struct archive *archive;
    GError *error;
    size_t count;
    struct record buffer[BUFFER_RECORDS];
};

/* It claims success whatever happens, since libarchive leaks what it cannot close. */
static la_ssize_t put(struct archive *archive G_GNUC_UNUSED, void *context, const void *bytes,
                      size_t count)
{
    struct record_output *output = context;
    if (!output->error)
        staged_file_write(output->file, bytes, count, &output->error);
    return (la_ssize_t)count;
}

static bool check(struct record_output *output, bool ok)
{
    return !output->error && (ok || fail(&output->error, "cannot compress the trace: %s",
                                         archive_error_string(output->archive)));
}

/* ChampSim goes by the name too, and needs no dot. Higher levels take many times longer. */
static bool choose_filter(struct archive *archive, const char *path)
{
    static const struct {
        const char *ending, *filter, *options;
    } filters[] = {
        {"gz", "gzip", "compression-level=3,!timestamp"},
        {"xz", "xz", "compression-level=1"},
        {"bz2", "bzip2", ""},
        {".zst", "zstd", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++)
        if (g_str_has_suffix(path, filters[i].ending))
            return archive_write_add_filter_by_name(archive, filters[i].filter) == ARCHIVE_OK &&
                   archive_write_set_options(archive, filters[i].options) == ARCHIVE_OK;
    return true;
}

static bool begin(struct record_output *output, const char *path)
{
    struct archive *archive = output->archive;
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_filetype(entry, AE_IFREG);
    bool ok = choose_filter(archive, path) && archive_write_set_format_raw(archive) == ARCHIVE_OK &&
              archive_write_set_bytes_per_block(archive, 0) == ARCHIVE_OK &&
              archive_write_open(archive, output, NULL, put, NULL) == ARCHIVE_OK &&
              archive_write_header(archive, entry) == ARCHIVE_OK;
    archive_entry_free(entry);
    return check(output, ok);
}

struct record_output *record_output_open(const char *path, GError **error)
{
    struct staged_file *file = staged_file_open(path, error);
    if (!file)
        return NULL;
    struct record_output *output = g_new0(struct record_output, 1);
    output->file = file;
    output->archive = archive_write_new();
    if (begin(output, path))
        return output;
    record_output_close(output, false, error);
    return NULL;
}

static bool flush(struct record_output *output)
{
    size_t size = output->count * sizeof(struct record);
    output->count = 0;
    return !output->error &&
           check(output, archive_write_data(output->archive, output->buffer, size) >= 0);
}

bool record_output_add(struct record_output *output, const struct record *record)
{
    output->buffer[output->count++] = *record;
    return output->count < BUFFER_RECORDS || flush(output);
}

bool record_output_close(struct record_output *output, bool keeps, GError **error)
{
    bool is_kept = keeps && flush(output) &&
                   check(output, archive_write_close(output->archive) == ARCHIVE_OK) &&
                   staged_file_commit(output->file, &output->error);
    archive_write_free(output->archive);
    if (output->error)
        g_propagate_error(error, output->error);
    staged_file_free(output->file);
    g_free(output);
    return is_kept;
}
