/* output.h: files that a command writes. "-" is standard output. */
#pragma once

#include "base/error.h"

/* Refuses a path that could not be written, before any work is done. */
bool output_check(const char *path, GError **error);

/* The same for those `paths` that are not NULL, which must differ from each other and from the
 * `inputs`. That list ends with NULL. */
bool output_check_all(char *const *paths, size_t count, char *const *inputs, GError **error);

/* A failed write leaves an earlier file as it was. */
bool output_write(const char *path, const char *text, GError **error);
