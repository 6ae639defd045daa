/* saved_symbols.h: a file's names and lines, kept for when the file is gone or rebuilt.
 *
 * Variables are all kept, and functions and lines for the code that ran. Types are not: members are
 * named only if the file is still there, with the same build ID.
 */
#pragma once

#include "profile/symbols.h"

#include <glib.h>

/* Path, build ID, texts, segments, functions, variables and lines. Traces hold it. */
#define SAVED_SYMBOLS_TYPE "(ayayaaya(tttb)a(ttu)a(ttu)a(tuuuuuuuu))"

/* `offsets` are those of its instructions, as uint64_t; they get sorted. The interned paths of
 * their own source files are added to the set `source_paths`. Returns a floating reference. */
GVariant *symbols_save(struct symbols *symbols, const char *path, GArray *offsets,
                       GHashTable *source_paths);

/* Until this thread calls it again with NULL, symbols_open reads only that array of saved ones. */
void symbols_use_saved(GVariant *files);
