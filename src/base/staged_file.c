#include "base/staged_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct staged_file {
    char *path;
    char *target, *temporary; /* NULL for a device or a pipe */
    FILE *stream;
};

static bool cannot_write(const struct staged_file *file, GError **error)
{
    return fail(error, "cannot write %s: %s; %s", file->path, g_strerror(errno),
                errno == ENOSPC || errno == EDQUOT ? "free some space, or choose another path"
                                                   : "choose another path");
}

static FILE *open_stream(struct staged_file *file)
{
    bool exists = g_file_test(file->path, G_FILE_TEST_EXISTS);
    if (exists && !g_file_test(file->path, G_FILE_TEST_IS_REGULAR))
        return fopen(file->path, "we");
    if (!(file->target = exists ? realpath(file->path, NULL) : g_strdup(file->path)))
        return NULL;
    g_autofree char *temporary = g_strconcat(file->target, ".XXXXXX", NULL);
    int fd = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0666);
    if (fd < 0)
        return NULL;
    file->temporary = g_steal_pointer(&temporary);
    return fdopen(fd, "w");
}

struct staged_file *staged_file_open(const char *path, GError **error)
{
    struct staged_file *file = g_new0(struct staged_file, 1);
    file->path = g_strdup(path);
    if ((file->stream = open_stream(file)) || cannot_write(file, error))
        return file;
    staged_file_free(file);
    return NULL;
}

bool staged_file_write(struct staged_file *file, const void *bytes, size_t count, GError **error)
{
    return (fwrite(bytes, 1, count, file->stream) == count && fflush(file->stream) == 0) ||
           cannot_write(file, error);
}

bool staged_file_commit(struct staged_file *file, GError **error)
{
    if (file->temporary &&
        (fsync(fileno(file->stream)) != 0 || rename(file->temporary, file->target) != 0))
        return cannot_write(file, error);
    g_clear_pointer(&file->temporary, g_free);
    return true;
}

void staged_file_free(struct staged_file *file)
{
    if (file->stream)
        fclose(file->stream);
    if (file->temporary)
        unlink(file->temporary);
    g_free(file->temporary);
    g_free(file->target);
    g_free(file->path);
    g_free(file);
}
