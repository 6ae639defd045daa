/* staged_file.h: an output that is written piece by piece, and takes its name only once it is
 * whole.
 *
 * A failed or abandoned write leaves an earlier file as it was. A link is followed, and a device or
 * a pipe is written in place.
 */
#pragma once

#include "base/error.h"

struct staged_file;

struct staged_file *staged_file_open(const char *path, GError **error);
bool staged_file_write(struct staged_file *file, const void *bytes, size_t count, GError **error);
bool staged_file_commit(struct staged_file *file, GError **error);

/* Abandons it, unless it has been committed. */
void staged_file_free(struct staged_file *file);
