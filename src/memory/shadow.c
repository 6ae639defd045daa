#include "memory/shadow.h"

#include <glib.h>

struct shadow {
    /* Each line that was ever held: to a miss_kind if it is gone, else to its link in `recent`. */
    GHashTable *lines;
    GQueue recent; /* the latest first */
    uint32_t capacity;
};

struct shadow *shadow_new(uint32_t lines)
{
    struct shadow *shadow = g_new(struct shadow, 1);
    *shadow = (struct shadow){g_hash_table_new(NULL, NULL), G_QUEUE_INIT, lines};
    return shadow;
}

void shadow_free(struct shadow *shadow)
{
    g_hash_table_unref(shadow->lines);
    g_queue_clear(&shadow->recent);
    g_free(shadow);
}

static GList *find_link(const struct shadow *shadow, uint64_t line)
{
    void *found = g_hash_table_lookup(shadow->lines, GSIZE_TO_POINTER(line));
    return GPOINTER_TO_SIZE(found) < MISS_KIND_COUNT ? NULL : found;
}

enum miss_kind shadow_kind(const struct shadow *shadow, uint64_t line)
{
    size_t found = GPOINTER_TO_SIZE(g_hash_table_lookup(shadow->lines, GSIZE_TO_POINTER(line)));
    return found < MISS_KIND_COUNT ? (enum miss_kind)found : MISS_CONFLICT;
}

void shadow_drop(struct shadow *shadow, uint64_t line, enum miss_kind kind)
{
    GList *link = find_link(shadow, line);
    if (!link)
        return;
    g_queue_delete_link(&shadow->recent, link);
    g_hash_table_insert(shadow->lines, GSIZE_TO_POINTER(line), GSIZE_TO_POINTER(kind));
}

void shadow_use(struct shadow *shadow, uint64_t line)
{
    GList *link = find_link(shadow, line);
    if (link) {
        g_queue_unlink(&shadow->recent, link);
        g_queue_push_head_link(&shadow->recent, link);
        return;
    }
    if (shadow->recent.length == shadow->capacity)
        shadow_drop(shadow, GPOINTER_TO_SIZE(shadow->recent.tail->data), MISS_CAPACITY);
    g_queue_push_head(&shadow->recent, GSIZE_TO_POINTER(line));
    g_hash_table_insert(shadow->lines, GSIZE_TO_POINTER(line), shadow->recent.head);
}
