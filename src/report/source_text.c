#include "report/source_text.h"

#include "report/format.h"

#include <string.h>
#include <sys/stat.h>

enum { MAX_FILE_BYTES = 64 << 20, MAX_LINE_CHARACTERS = 400 };

/* Debug information may name any path, even a device's. */
static GPtrArray *read_lines(const char *path)
{
    GPtrArray *lines = g_ptr_array_new();
    struct stat status;
    char *text;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > MAX_FILE_BYTES ||
        !g_file_get_contents(path, &text, NULL, NULL))
        return lines;
    for (char *rest = text + (g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0); rest;) {
        size_t length = strcspn(rest, "\r\n");
        g_ptr_array_add(lines, g_strndup(rest, length));
        rest = rest[length] ? rest + length + 1 + g_str_has_prefix(rest + length, "\r\n") : NULL;
    }
    g_free(text);
    return lines;
}

char *source_text(struct source_line line)
{
    static GHashTable *files;
    if (!line.path)
        return NULL;
    if (!files)
        files = g_hash_table_new(NULL, NULL);
    GPtrArray *lines = g_hash_table_lookup(files, line.path);
    if (!lines)
        g_hash_table_insert(files, (void *)line.path, lines = read_lines(line.path));
    if (!line.number || line.number > lines->len)
        return NULL;
    g_autoptr(GString) text = g_string_new(lines->pdata[line.number - 1]);
    g_string_truncate(text, 8 * (size_t)MAX_LINE_CHARACTERS);
    g_string_replace(text, "\t", "    ", 0);
    return g_strchomp(format_printable(text->str, MAX_LINE_CHARACTERS));
}

bool source_is_newer(const char *source_path, const char *program_path)
{
    struct stat source, program;
    return stat(source_path, &source) == 0 && stat(program_path, &program) == 0 &&
           source.st_mtime > program.st_mtime;
}
