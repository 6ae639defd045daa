#include "base/home.h"

#include <glib.h>

static char *own_path;

void home_set(char *path)
{
    own_path = path;
}

const char *home_executable(void)
{
    if (!own_path)
        own_path = g_file_read_link("/proc/self/exe", NULL);
    return own_path ? own_path : "cputwin";
}

char *home_path(const char *name)
{
    g_autofree char *directory = g_path_get_dirname(home_executable());
    return g_build_filename(directory, name, NULL);
}
