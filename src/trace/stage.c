#include "trace/stage.h"

/* Beyond any real run, and short of any overflow. */
enum { MAX_ALIVE = 1 << 14 };
#define MAX_SLEPT_NS (UINT64_C(1) << 62)
#define MAX_LATE_NS (INT64_C(1) << 40)

void stage_init(struct stage *stage, struct simulation *simulation, uint32_t cpu_count)
{
    *stage = (struct stage){.simulation = simulation,
                            .spaces = g_ptr_array_new(),
                            .actors = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                            .cpu_count = cpu_count,
                            .moments = g_new(struct moment, KEPT_MOMENTS)};
}

void stage_clear(struct stage *stage)
{
    g_autoptr(GList) actors = g_hash_table_get_values(stage->actors);
    for (const GList *link = actors; link; link = link->next) {
        const struct actor *actor = link->data;
        if (actor->cpu >= 0)
            thread_leave(stage->simulation, actor->thread);
        thread_end(stage->simulation, actor->thread);
    }
    for (unsigned i = 0; i < stage->spaces->len; i++)
        if (stage->spaces->pdata[i])
            space_free(stage->simulation, stage->spaces->pdata[i]);
    g_hash_table_unref(stage->actors);
    g_ptr_array_unref(stage->spaces);
    g_free(stage->moments);
}

const struct moment *stage_moment(const struct stage *stage, uint64_t age)
{
    return age && age <= MIN(stage->moment_count, KEPT_MOMENTS)
               ? &stage->moments[(stage->moment_count - age) % KEPT_MOMENTS]
               : NULL;
}

static bool keep(struct stage *stage, struct moment moment)
{
    stage->moments[stage->moment_count++ % KEPT_MOMENTS] = moment;
    return true;
}

static struct space *find_space(const struct stage *stage, uint64_t number)
{
    return number < stage->spaces->len ? stage->spaces->pdata[number] : NULL;
}

static bool add_space(struct stage *stage, uint64_t parent)
{
    if ((parent && !find_space(stage, parent - 1)) || stage->spaces->len == MAX_ALIVE)
        return false;
    struct space *space = space_new(stage->simulation, find_space(stage, parent - 1));
    g_ptr_array_set_size(stage->spaces, (int)MAX(stage->spaces->len, space->number + 1));
    stage->spaces->pdata[space->number] = space;
    return true;
}

static gboolean lives_in(void *number, void *actor, void *space)
{
    (void)number;
    return ((struct actor *)actor)->space == space;
}

static bool remove_space(struct stage *stage, struct space *space)
{
    if (g_hash_table_find(stage->actors, lives_in, space))
        return false;
    stage->spaces->pdata[space->number] = NULL;
    space_free(stage->simulation, space);
    return true;
}

static bool add_actor(struct stage *stage, struct space *space, const struct moment *start)
{
    if (g_hash_table_size(stage->actors) == MAX_ALIVE)
        return false;
    struct actor *actor = g_new(struct actor, 1);
    *actor = (struct actor){thread_new(stage->simulation, space, start), space, -1, {0}};
    return g_hash_table_insert(stage->actors, GUINT_TO_POINTER(++stage->thread_count), actor);
}

static bool act_on_space(struct stage *stage, struct space *space,
                         const struct journal_entry *entry)
{
    struct simulation *simulation = stage->simulation;
    const uint64_t *fields = entry->fields;
    uint64_t address = access_address(fields[1]), bytes = access_address(fields[2]);
    switch (entry->kind) {
    case ENTRY_SPACE_FREE:
        return remove_space(stage, space);
    case ENTRY_SPACE_CLEAR:
        space_clear(simulation, space);
        return true;
    case ENTRY_SPACE_NAME:
        space_name(simulation, space, entry->text);
        return true;
    case ENTRY_SPACE_CODE:
        space_add_code(simulation, space,
                       (struct mapping){fields[1], fields[2], {entry->text, fields[3]}});
        return true;
    case ENTRY_SPACE_MOVE:
        space_move_pages(simulation, space, address, bytes, access_address(fields[3]));
        return true;
    case ENTRY_SPACE_ADVISE:
        space_advise_pages(simulation, space, address, bytes, fields[3] != 0);
        return true;
    case ENTRY_SPACE_SHARE:
        space_share(simulation, space, address, bytes, fields[3]);
        return true;
    default:
        return add_actor(stage, space, entry->moment);
    }
}

static bool act_on_running(struct stage *stage, struct actor *actor,
                           const struct journal_entry *entry)
{
    switch (entry->kind) {
    case ENTRY_THREAD_ENTER:
        thread_enter(stage->simulation, actor->thread);
        stage->entered = actor;
        return true;
    case ENTRY_THREAD_LEAVE:
        thread_leave(stage->simulation, actor->thread);
        stage->is_taken[actor->cpu] = false;
        stage->entered = NULL;
        actor->cpu = -1;
        return true;
    case ENTRY_THREAD_WAIT:
        thread_wait(stage->simulation, actor->thread, entry->moment);
        return true;
    default:
        return false;
    }
}

static bool act_on_waiting(struct stage *stage, struct actor *actor,
                           const struct journal_entry *entry)
{
    uint64_t cpu = entry->fields[1];
    switch (entry->kind) {
    case ENTRY_THREAD_END:
        thread_end(stage->simulation, actor->thread);
        return g_hash_table_remove(stage->actors, GSIZE_TO_POINTER(entry->fields[0]));
    case ENTRY_THREAD_PLACE:
        if (cpu >= stage->cpu_count || stage->is_taken[cpu])
            return false;
        thread_place(stage->simulation, actor->thread, (uint32_t)cpu);
        stage->is_taken[cpu] = true;
        stage->entered = NULL;
        actor->cpu = (int32_t)cpu;
        return true;
    case ENTRY_THREAD_WAKE:
        thread_wake(stage->simulation, actor->thread, entry->moment, entry->fields[1] != 0);
        return true;
    default:
        return false;
    }
}

static bool act_on_thread(struct stage *stage, const struct journal_entry *entry)
{
    struct actor *actor = g_hash_table_lookup(stage->actors, GSIZE_TO_POINTER(entry->fields[0]));
    if (!actor)
        return false;
    if (entry->kind == ENTRY_MOMENT_OF)
        return keep(stage, thread_moment(stage->simulation, actor->thread));
    return actor->cpu >= 0 ? act_on_running(stage, actor, entry)
                           : act_on_waiting(stage, actor, entry);
}

static bool keep_deadline(struct stage *stage, const struct moment *now, int64_t later_ns)
{
    int64_t now_ns = simulation_ns(stage->simulation, now->cycles[0]);
    return later_ns <= MAX_LATE_NS &&
           keep(stage, simulation_deadline(stage->simulation, now, MAX(now_ns + later_ns, 0)));
}

static bool act_on_simulation(struct stage *stage, const struct journal_entry *entry)
{
    struct simulation *simulation = stage->simulation;
    const uint64_t *fields = entry->fields;
    switch (entry->kind) {
    case ENTRY_MOMENT_LATEST:
        return keep(stage, simulation_latest(simulation));
    case ENTRY_MOMENT_DEADLINE:
        return keep_deadline(stage, entry->moment, (int64_t)fields[0]);
    case ENTRY_KERNEL:
        if (fields[0] >= KERNEL_COST_COUNT || fields[1] > UINT32_MAX)
            return false;
        thread_charge(simulation, (enum kernel_cost)fields[0], fields[1]);
        return true;
    case ENTRY_SLEEP:
        if (fields[0] > MAX_SLEPT_NS - stage->slept_ns)
            return false;
        stage->slept_ns += fields[0];
        simulation_sleep(simulation, (int64_t)fields[0]);
        return true;
    case ENTRY_AFTER_CALL:
        if (stage->entered)
            simulation_after_block(simulation);
        return stage->entered != NULL;
    default:
        simulation_forget_latest(simulation);
        return true;
    }
}

bool stage_act(struct stage *stage, const struct journal_entry *entry)
{
    if (entry->kind == ENTRY_SPACE_NEW)
        return add_space(stage, entry->fields[0]);
    if (entry->kind <= ENTRY_THREAD_NEW) {
        struct space *space = find_space(stage, entry->fields[0]);
        return space && act_on_space(stage, space, entry);
    }
    return entry->kind <= ENTRY_MOMENT_OF ? act_on_thread(stage, entry)
                                          : act_on_simulation(stage, entry);
}
