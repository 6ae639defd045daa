/* spaces.c: each process's memory, on every machine. */
#include "memory/memory.h"
#include "sim/state.h"
#include "sim/watch.h"

#define SPACE_BYTES space_base(1)

static void set_parent(struct simulation *simulation, uint32_t space, uint32_t parent)
{
    for (size_t i = 0; i < simulation->count; i++)
        pages_fork(&simulation->instances[i].chip->pages, space, parent);
}

struct space *space_new(struct simulation *simulation, const struct space *parent)
{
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

void space_clear(struct simulation *simulation, struct space *space)
{
    space_move_pages(simulation, space, 0, SPACE_BYTES, 0);
    space_advise_pages(simulation, space, 0, SPACE_BYTES, false);
    set_parent(simulation, space->number, space->number);
    layout_unref(space->layout);
    space->layout = layout_new(NULL);
    space->programs++;
}

void space_free(struct simulation *simulation, struct space *space)
{
    if (simulation->threads->len) /* else nothing is left to use its frames */
        space_clear(simulation, space);
    simulation->spaces->pdata[space->number] = NULL;
    layout_unref(space->layout);
    g_free(space);
}

void space_add_code(struct simulation *simulation, struct space *space, struct mapping mapping)
{
    layout_add_code(space->layout, mapping);
    if (simulation->watch)
        watch_see_code(simulation->watch, space, mapping);
}

void space_move_pages(struct simulation *simulation, const struct space *space, uint64_t address,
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

void space_advise_pages(struct simulation *simulation, const struct space *space, uint64_t address,
                        uint64_t bytes, bool wants_huge)
{
    for (size_t i = 0; i < simulation->count; i++)
        pages_advise(&simulation->instances[i].chip->pages, space_base(space->number) + address,
                     MIN(bytes, SPACE_BYTES - address), wants_huge);
}
