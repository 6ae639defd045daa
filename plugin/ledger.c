#include "ledger.h"

#include "guest.h"
#include "plugin.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ABSENT = -1, OPENS = 0 };

/* The calls that take a path. With `is_at`, the argument before that is a folder's descriptor. */
/* clang-format off */
static const struct path_call {
    int16_t x86, generic;
    uint8_t path;
    bool is_at;
    char use; /* or OPENS, and then the flags follow the path */
} path_calls[] = {
    {2,   ABSENT, 0, false, OPENS},         /* open */
    {257, 56,     1, true,  OPENS},         /* openat */
    {59,  221,    0, false, LEDGER_READS},  /* execve */
    {4,   ABSENT, 0, false, LEDGER_LOOKS},  /* stat */
    {6,   ABSENT, 0, false, LEDGER_LOOKS},  /* lstat */
    {21,  ABSENT, 0, false, LEDGER_LOOKS},  /* access */
    {89,  ABSENT, 0, false, LEDGER_LOOKS},  /* readlink */
    {262, 79,     1, true,  LEDGER_LOOKS},  /* newfstatat */
    {267, 78,     1, true,  LEDGER_LOOKS},  /* readlinkat */
    {269, 48,     1, true,  LEDGER_LOOKS},  /* faccessat */
    {439, 439,    1, true,  LEDGER_LOOKS},  /* faccessat2 */
    {332, 291,    1, true,  LEDGER_LOOKS},  /* statx */
    {85,  ABSENT, 0, false, LEDGER_WRITES}, /* creat */
    {83,  ABSENT, 0, false, LEDGER_OWNS},   /* mkdir */
    {258, 34,     1, true,  LEDGER_OWNS},   /* mkdirat */
    {87,  ABSENT, 0, false, LEDGER_OWNS},   /* unlink */
    {263, 35,     1, true,  LEDGER_OWNS},   /* unlinkat */
    {82,  ABSENT, 1, false, LEDGER_OWNS},   /* rename */
    {264, 38,     3, true,  LEDGER_OWNS},   /* renameat */
    {316, 276,    3, true,  LEDGER_OWNS},   /* renameat2 */
};
/* clang-format on */

static PER_THREAD bool is_opening_to_read;

static void note(const char *ledger, char use, const char *path)
{
    int fd = open(ledger, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (fd < 0)
        return;
    dprintf(fd, "%c%s %s%c", use, ledger_stamp(path).text, path, '\0');
    close(fd);
}

/* Empty if it has none. */
static void path_of_descriptor(int fd, char path[static PATH_MAX])
{
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    ssize_t length = readlink(fd == AT_FDCWD ? "/proc/self/cwd" : link, path, PATH_MAX - 1);
    path[length > 0 && *path == '/' ? length : 0] = '\0';
}

/* QEMU, the program and its loader are in place before the first call. */
static void note_mapped(const char *ledger)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    char line[PATH_MAX + 128];
    while (maps && fgets(line, sizeof line, maps)) {
        line[strcspn(line, "\n")] = '\0';
        if (strchr(line, '/'))
            note(ledger, LEDGER_READS, strchr(line, '/'));
    }
    if (maps)
        fclose(maps);
}

static void note_open(const char *ledger, const char *path, uint64_t flags)
{
    uint64_t mode = flags & O_ACCMODE;
    is_opening_to_read = mode == O_RDONLY;
    if (mode != O_WRONLY && !(flags & (O_TRUNC | O_EXCL)))
        note(ledger, LEDGER_READS, path);
    if (mode != O_RDONLY)
        note(ledger, mode == O_RDWR || flags & O_EXCL ? LEDGER_OWNS : LEDGER_WRITES, path);
}

static void note_call(const char *ledger, const struct path_call *call, const uint64_t *args)
{
    char *name = guest_string(args[call->path]), *path = NULL, folder[PATH_MAX] = "";
    if (name && *name && *name != '/')
        path_of_descriptor(call->is_at ? (int)args[call->path - 1] : AT_FDCWD, folder);
    if (name && (*name == '/' || *folder) &&
        asprintf(&path, "%s%s%s", folder, *folder ? "/" : "", name) > 0) {
        if (call->use == OPENS)
            note_open(ledger, path, args[call->path + 1]);
        else
            note(ledger, call->use, path);
        free(path);
    }
    free(name);
}

void ledger_enter(const char *ledger, int64_t number, const uint64_t *args)
{
    static bool has_started;
    if (!*ledger)
        return;
    if (!has_started)
        note_mapped(ledger);
    has_started = true;
    for (size_t i = 0; number >= 0 && i < sizeof path_calls / sizeof *path_calls; i++)
        if (number == (plugin.isa == ISA_X86_64 ? path_calls[i].x86 : path_calls[i].generic))
            note_call(ledger, &path_calls[i], args);
}

/* QEMU may have opened the sysroot's file of that name. */
void ledger_leave(const char *ledger, int64_t result)
{
    if (!is_opening_to_read)
        return;
    is_opening_to_read = false;
    char path[PATH_MAX] = "";
    if (result >= 0)
        path_of_descriptor((int)result, path);
    if (*path)
        note(ledger, LEDGER_READS, path);
}
