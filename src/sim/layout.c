#include "sim/layout.h"

static GArray *copy_mappings(GArray *mappings)
{
    return mappings ? g_array_copy(mappings) : g_array_new(false, false, sizeof(struct mapping));
}

struct layout *layout_new(const struct layout *parent)
{
    struct layout *layout = g_rc_box_new(struct layout);
    *layout = (struct layout){copy_mappings(parent ? parent->code : NULL),
                              copy_mappings(parent ? parent->shared : NULL)};
    return layout;
}

struct layout *layout_ref(struct layout *layout)
{
    return g_rc_box_acquire(layout);
}

static void clear(void *data)
{
    struct layout *layout = data;
    g_array_unref(layout->code);
    g_array_unref(layout->shared);
}

void layout_unref(struct layout *layout)
{
    g_rc_box_release_full(layout, clear);
}

/* Returns whether any mapping still overlaps it. */
static bool remove_hidden(GArray *mappings, struct mapping cover)
{
    bool overlaps = false;
    for (unsigned i = mappings->len; i-- > 0;) {
        const struct mapping *old = &g_array_index(mappings, struct mapping, i);
        if (old->start >= cover.start && old->end <= cover.end)
            g_array_remove_index(mappings, i);
        else
            overlaps |= old->start < cover.end && old->end > cover.start;
    }
    return overlaps;
}

static const struct mapping *find(const GArray *mappings, uint64_t address)
{
    for (unsigned i = mappings->len; i-- > 0;) {
        const struct mapping *mapping = &g_array_index(mappings, struct mapping, i);
        if (address >= mapping->start && address < mapping->end)
            return mapping;
    }
    return NULL;
}

void layout_add_code(struct layout *layout, struct mapping mapping)
{
    remove_hidden(layout->code, mapping);
    g_array_append_val(layout->code, mapping);
}

struct place layout_place(const struct layout *layout, uint64_t pc)
{
    const struct mapping *mapping = find(layout->code, pc);
    return mapping && *mapping->place.path
               ? (struct place){mapping->place.path, mapping->place.offset + pc - mapping->start}
               : (struct place){g_intern_static_string(""), pc};
}

void layout_share(struct layout *layout, uint64_t address, uint64_t bytes, uint64_t object)
{
    struct mapping mapping = {address, address + bytes, {NULL, object}};
    if (remove_hidden(layout->shared, mapping) || object)
        g_array_append_val(layout->shared, mapping);
}

uint64_t layout_find_shared(const struct layout *layout, uint64_t address)
{
    const struct mapping *mapping = find(layout->shared, address);
    return mapping && mapping->place.offset ? mapping->place.offset + address - mapping->start : 0;
}
