/* schedulers.c: the base's schedulers, resized so that each kind of micro-op can fill as many
 * entries as it was seen to. One is split where kinds with no pipe in common disagree on it. */
#include "twin/layout.h"

#include <math.h>
#include <string.h>

#define DISAGREEMENT 1.2

/* The kinds with fewer pipes come first, since they say more of one scheduler. */
static const struct {
    const char *key;
    enum uop_class class;
} kinds[] = {
    {"scheduler.multiply", CLASS_INT_MUL64},  {"scheduler.branch", CLASS_BRANCH},
    {"scheduler.int", CLASS_INT_ALU},         {"scheduler.load", CLASS_LOAD},
    {"scheduler.store", CLASS_STORE_ADDRESS}, {"scheduler.fp", CLASS_FP_ADD},
};

struct scheduler {
    struct key name;
    pipe_mask pipes;
    pipe_mask seen_by; /* the pipes of the kinds that have sized it */
    double scale;
    struct scheduler_spec base; /* no pipes if the base has no such scheduler */
};

struct schedulers {
    struct scheduler all[MACHINE_MAX_SCHEDULERS];
    uint32_t count;
};

static double capacity(const struct scheduler *scheduler)
{
    return (scheduler->base.entries + scheduler->base.backlog) * scheduler->scale;
}

static struct scheduler *feeder(struct schedulers *schedulers, uint32_t pipe)
{
    for (uint32_t i = 0; i < schedulers->count; i++)
        if (schedulers->all[i].pipes >> pipe & 1)
            return &schedulers->all[i];
    return NULL;
}

/* The pipes that micro-ops cannot do without a scheduler for. */
static pipe_mask queued_pipes(const struct layout *layout)
{
    pipe_mask pipes = 0;
    for (enum uop_class class = 0; class < CLASS_COUNT; class ++)
        if (class != CLASS_STORE_DATA && class != CLASS_STORE_DATA_VECTOR)
            pipes |= layout->pipes[class];
    return pipes;
}

static void start_from_base(struct schedulers *schedulers, const struct twin *twin,
                            const struct layout *layout)
{
    const struct machine *base = twin->base;
    for (uint32_t i = 0; i < base->scheduler_count; i++)
        schedulers->all[schedulers->count++] =
            (struct scheduler){key_in("schedulers", base->scheduler_names->pdata[i]),
                               base->schedulers[i].pipes, 0, 1, base->schedulers[i]};
    if (!schedulers->count && twin_get(twin, "core.in_order") == 0)
        schedulers->all[schedulers->count++] = (struct scheduler){
            key_in("schedulers", "unified"), 0, 0, 1, {.entries = MAX(base->core.rob / 3, 1)}};
    for (uint32_t pipe = 0; schedulers->count && pipe < layout->pipe_count; pipe++) {
        if (feeder(schedulers, pipe) || !(queued_pipes(layout) >> pipe & 1))
            continue;
        struct scheduler *home =
            pipe >= layout->base_pipe_count ? feeder(schedulers, layout->like[pipe]) : NULL;
        (home ? home : schedulers->all)->pipes |= UINT32_C(1) << pipe;
    }
}

static double reach(const struct schedulers *schedulers, pipe_mask pipes, bool is_sized)
{
    double entries = 0;
    for (uint32_t i = 0; i < schedulers->count; i++)
        if ((schedulers->all[i].pipes & pipes) && (schedulers->all[i].seen_by != 0) == is_sized)
            entries += capacity(&schedulers->all[i]);
    return entries;
}

static void split_off(struct schedulers *schedulers, const char *key, pipe_mask pipes)
{
    struct scheduler *whole = feeder(schedulers, (uint32_t)__builtin_ctz(pipes));
    if (!whole || (pipes & ~whole->pipes) || (pipes & whole->seen_by) || pipes == whole->pipes ||
        schedulers->count == MACHINE_MAX_SCHEDULERS)
        return;
    g_autofree char *name = g_strconcat("for_", key + strlen("scheduler."), NULL);
    whole->pipes &= ~pipes;
    schedulers->all[schedulers->count++] = (struct scheduler){
        key_in("schedulers", name), pipes, 0, 1, {whole->base.entries, whole->base.backlog, 0}};
}

/* Those that no kind has sized yet take up what the others leave. If all have been, the larger
 * count wins, since something else may have cut the smaller short. */
static void size_for(struct schedulers *schedulers, const char *key, pipe_mask pipes,
                     double entries)
{
    double sized = reach(schedulers, pipes, true);
    if (reach(schedulers, pipes, false) == 0 &&
        (entries > sized * DISAGREEMENT || sized > entries * DISAGREEMENT))
        split_off(schedulers, key, pipes);
    sized = reach(schedulers, pipes, true);
    double unsized = reach(schedulers, pipes, false);
    for (uint32_t i = 0; i < schedulers->count; i++) {
        struct scheduler *scheduler = &schedulers->all[i];
        if (!(scheduler->pipes & pipes))
            continue;
        if (unsized == 0)
            scheduler->scale *= fmax(entries / sized, 1);
        else if (!scheduler->seen_by)
            scheduler->scale = fmax(entries - sized, entries / 4) / unsized;
        scheduler->seen_by |= pipes;
    }
}

static void put_size(struct twin *twin, const struct scheduler *scheduler, const char *field,
                     uint32_t base_size)
{
    struct key key = key_in(scheduler->name.text, field);
    if (scheduler->seen_by && base_size)
        twin_fit(twin, key.text, base_size * scheduler->scale,
                 "lets each kind of micro-op fill as many entries as were measured");
    else if (scheduler->base.pipes)
        twin_inherit(twin, key.text);
    else if (base_size)
        twin_estimate(twin, key.text, base_size, "not measured; a third of the window");
}

void layout_put_schedulers(struct twin *twin, const struct layout *layout)
{
    struct schedulers schedulers = {0};
    start_from_base(&schedulers, twin, layout);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        const struct finding *finding = finding_get(twin->results, kinds[i].key);
        pipe_mask pipes = layout->pipes[kinds[i].class];
        if (!finding || finding->status == STATUS_INCONCLUSIVE || finding->value < 1)
            continue;
        if (finding->status == STATUS_MEASURED ||
            finding->value > reach(&schedulers, pipes, true) + reach(&schedulers, pipes, false))
            size_for(&schedulers, kinds[i].key, pipes, finding->value);
    }
    for (uint32_t i = 0; i < schedulers.count; i++) {
        const struct scheduler *scheduler = &schedulers.all[i];
        put_size(twin, scheduler, "entries", scheduler->base.entries);
        put_size(twin, scheduler, "backlog", scheduler->base.backlog);
        layout_put_pipes(twin, layout, key_in(scheduler->name.text, "pipes").text, scheduler->pipes,
                         scheduler->base.pipes);
    }
}
