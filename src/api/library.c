/* library.c: what is true only of the shared library. */
#include "base/home.h"

#include <cputwin.h>
#include <dlfcn.h>
#include <stdlib.h>

static const char version[] = CPUTWIN_VERSION;

const char *cputwin_version(void)
{
    return version;
}

/* The shipped machines lie beside it. Its path may be relative, so this cannot wait for a chdir. */
__attribute__((constructor)) static void find_home(void)
{
    Dl_info own;
    if (dladdr(version, &own))
        home_set(realpath(own.dli_fname, NULL));
}
