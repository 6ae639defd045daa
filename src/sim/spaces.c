/* spaces.c: each process's memory, on every machine. */
#include "memory/memory.h"
#include "sim/journal.h"
#include "sim/state.h"
#include "sim/watch.h"

#define SPACE_BYTES space_base(1)

static void set_parent(struct simulation *simulation, uint32_t space, uint32_t parent)
{
    for (size_t i = 0; i < simulation->count; i++)
        pages_fork(&simulation->instances[i].chip->pages, space, parent);
}

static void move_pages(struct simulation *simulation, const struct space *space, uint64_t address,
                       uint64_t bytes, uint64_t destination)
{
    uint64_t base = space_base(space->number);
    for (size_t i = 0; i < simulation->count; i++) {
        struct instance *instance = &simulation->instances[i];
        chip_move_pages(instance->chip, base + address, MIN(bytes, SPACE_BYTES - address),
                        destination ? base + destination : 0);
        if (instance->cpu)
            core_forget_fetch(instance->cpu->core);
    }
}

static void advise_pages(struct simulation *simulation, const struct space *space, uint64_t address,
                         uint64_t bytes, bool wants_huge)
{
    for (size_t i = 0; i < simulation->count; i++)
        pages_advise(&simulation->instances[i].chip->pages, space_base(space->number) + address,
                     MIN(bytes, SPACE_BYTES - address), wants_huge);
}

struct space *space_new(struct simulation *simulation, const struct space *parent)
{
    JOURNAL_TELL(simulation, ENTRY_SPACE_NEW, {parent ? parent->number + 1 : 0});
    unsigned number;
    if (!g_ptr_array_find(simulation->spaces, NULL, &number)) {
        number = simulation->spaces->len;
        g_ptr_array_add(simulation->spaces, NULL);
    }
    struct space *space = simulation->spaces->pdata[number] = g_new(struct space, 1);
    *space = (struct space){number, layout_new(parent ? parent->layout : NULL),
                            parent ? parent->program : "", ++simulation->process_count, 0};
    set_parent(simulation, number, parent ? parent->number : number);
    return space;
}

static void clear(struct simulation *simulation, struct space *space)
{
    move_pages(simulation, space, 0, SPACE_BYTES, 0);
    advise_pages(simulation, space, 0, SPACE_BYTES, false);
    set_parent(simulation, space->number, space->number);
    layout_unref(space->layout);
    space->layout = layout_new(NULL);
    space->programs++;
}

void space_clear(struct simulation *simulation, struct space *space)
{
    JOURNAL_TELL(simulation, ENTRY_SPACE_CLEAR, {space->number});
    clear(simulation, space);
}

void space_free(struct simulation *simulation, struct space *space)
{
    JOURNAL_TELL(simulation, ENTRY_SPACE_FREE, {space->number});
    if (simulation->threads->len) /* else nothing is left to use its frames */
        clear(simulation, space);
    simulation->spaces->pdata[space->number] = NULL;
    layout_unref(space->layout);
    g_free(space);
}

void space_name(struct simulation *simulation, struct space *space, const char *program)
{
    space->program = g_intern_string(program);
    JOURNAL_TELL(simulation, ENTRY_SPACE_NAME, {space->number}, .text = space->program);
}

void space_add_code(struct simulation *simulation, struct space *space, struct mapping mapping)
{
    JOURNAL_TELL(simulation, ENTRY_SPACE_CODE,
                 {space->number, mapping.start, mapping.end, mapping.place.offset},
                 .text = mapping.place.path);
    layout_add_code(space->layout, mapping);
    if (simulation->watch)
        watch_see_code(simulation->watch, space, mapping);
}

void space_move_pages(struct simulation *simulation, const struct space *space, uint64_t address,
                      uint64_t bytes, uint64_t destination)
{
    JOURNAL_TELL(simulation, ENTRY_SPACE_MOVE, {space->number, address, bytes, destination});
    move_pages(simulation, space, address, bytes, destination);
}

void space_advise_pages(struct simulation *simulation, const struct space *space, uint64_t address,
                        uint64_t bytes, bool wants_huge)
{
    JOURNAL_TELL(simulation, ENTRY_SPACE_ADVISE, {space->number, address, bytes, wants_huge});
    advise_pages(simulation, space, address, bytes, wants_huge);
}

void space_share(struct simulation *simulation, const struct space *space, uint64_t address,
                 uint64_t bytes, uint64_t object)
{
    JOURNAL_TELL(simulation, ENTRY_SPACE_SHARE, {space->number, address, bytes, object});
    layout_share(space->layout, address, bytes, object);
}
