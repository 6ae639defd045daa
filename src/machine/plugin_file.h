/* plugin_file.h: a plug-in's shared object. Reading it runs none of its code; loading it does.
 *
 * The messages do not name the file: each continues a sentence that has.
 */
#pragma once

#include "base/error.h"

#include <cputwin_plugin.h>

struct plugin_file {
    char *path;                          /* with its links resolved */
    char *digest;                        /* SHA-256 of its bytes */
    struct cputwin_declaration declared; /* its functions are NULL until it is loaded */
    size_t parameter_count;
};

/* Checks that it is a plug-in of this version and kind. Clear `file` even if it fails. */
bool plugin_file_read(struct plugin_file *file, const char *path, enum cputwin_kind kind,
                      GError **error);

/* It stays loaded until the process ends. */
bool plugin_file_load(struct plugin_file *file, GError **error);
void plugin_file_clear(struct plugin_file *file);
