/* source_text.h: the lines of the user's source files, which are read once and kept. */
#pragma once

#include "profile/sources.h"

#include <stdbool.h>

/* Printable, with its tabs as spaces; NULL if the file cannot be read or has no such line. The
 * caller frees it. */
char *source_text(struct source_line line);

/* Whether the source has changed since the program was built. */
bool source_is_newer(const char *source_path, const char *program_path);
