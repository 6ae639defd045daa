/* store.h: the folder that keeps what sweeps have finished, by content hash.
 *
 * Each entry is a JSON file that appears whole and synced, or not at all, so any number of sweeps
 * and nodes may share a store. One that is damaged or of another version counts as absent.
 */
#pragma once

#include "base/document.h"

/* The user's cache. The caller frees it. */
char *store_default_folder(void);

/* NULL if it is absent. */
json_t *store_get(const char *store, const char *key);
bool store_put(const char *store, const char *key, json_t *value, GError **error);
void store_remove(const char *store, const char *key);

/* A private folder in the store, for one sweep's recordings and tasks. */
struct workspace {
    char *path;
    int lock_fd;
    bool is_kept;
};

/* Makes the store if need be, and removes the workspaces of sweeps that were killed. */
struct workspace *workspace_new(const char *store, GError **error);

/* One that a later sweep finds under the same `key`, and that only workspace_free removes. Fails
 * if another sweep has it. */
struct workspace *workspace_open(const char *store, const char *key, GError **error);

/* Removes it, unless it is kept. */
void workspace_free(struct workspace *workspace);
typedef struct workspace workspace_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(workspace_t, workspace_free)
