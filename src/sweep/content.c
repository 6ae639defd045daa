#include "sweep/content.h"

#include "base/home.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static void add_text(GChecksum *sum, const char *text)
{
    g_checksum_update(sum, (const guchar *)text, (gssize)strlen(text) + 1);
}

static char *finish(GChecksum *sum)
{
    char *digest = g_strdup(g_checksum_get_string(sum));
    g_checksum_free(sum);
    return digest;
}

char *content_of_texts(const char *const *texts)
{
    GChecksum *sum = g_checksum_new(G_CHECKSUM_SHA256);
    for (; *texts; texts++)
        add_text(sum, *texts);
    return finish(sum);
}

char *content_of_file(const char *path)
{
    struct stat status;
    /* Those of /proc claim to be empty, and may never end. */
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;
    if (!file)
        return g_strdup("none");
    GChecksum *sum = g_checksum_new(G_CHECKSUM_SHA256);
    guchar bytes[1 << 16];
    for (size_t count; status.st_size && (count = fread(bytes, 1, sizeof bytes, file));)
        g_checksum_update(sum, bytes, (gssize)count);
    fclose(file);
    return finish(sum);
}

static void add_file(GChecksum *sum, const char *path)
{
    g_autofree char *digest = content_of_file(path);
    add_text(sum, digest);
}

char *content_of_simulator(void)
{
    GChecksum *sum = g_checksum_new(G_CHECKSUM_SHA256);
    add_file(sum, home_executable());
    for (int version = 1; version <= 2; version++) {
        g_autofree char *name = g_strdup_printf("plugin-api%d.so", version);
        g_autofree char *path = home_path(name);
        add_file(sum, path);
    }
    return finish(sum);
}
