/* colophon.h: a trace's last part, which says what ran, on what, how it ended, and its symbols.
 *
 * It is a GVariant dictionary, so a reader passes over keys that it does not know.
 */
#pragma once

#include "source/origin.h"
#include "trace/container.h"

/* What the other parts hold. */
struct extent {
    uint64_t instructions;
    uint32_t threads;
    uint32_t cpus;       /* one more than the highest that a thread ran on */
    gboolean is_partial; /* a block was left out, and so was all that followed */
};

struct colophon {
    GVariant *dictionary; /* which the strings lie in */
    const char **command, **warnings;
    struct origin origin;
    struct extent extent;
    uint32_t isa;
    uint8_t exit_status, signal;
    uint64_t untimed_accesses;
    GVariant *files; /* for symbols_use_saved */
};

/* The writer fills in a dictionary with these. */
void colophon_put_origin(GVariantDict *dictionary, const struct origin *origin);
void colophon_put_ending(GVariantDict *dictionary, const struct results *results,
                         struct extent extent);
void colophon_put_symbols(GVariantDict *dictionary, GVariant *files, GHashTable *source_paths);

/* Call colophon_clear even if it fails. */
bool colophon_read(struct colophon *colophon, struct container *container, GError **error);
void colophon_clear(struct colophon *colophon);
typedef struct colophon colophon_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(colophon_t, colophon_clear)

/* Reports quote source files as they are now, so this warns of those that have changed. */
void colophon_check_sources(const struct colophon *colophon, struct results *results);
