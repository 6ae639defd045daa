/* export_kanata.c: a pipeline log for the Konata viewer. */
#include "report/exports.h"
#include "report/format.h"
#include "sim/pipeline_log.h"

#include <inttypes.h>

enum step { STEP_FETCH, STEP_DISPATCH, STEP_ISSUE, STEP_COMPLETE, STEP_LEAVE, STEP_COUNT };

struct event {
    uint64_t cycle;
    uint32_t id;
    enum step step;
};

static int earliest_first(const void *left, const void *right)
{
    const struct event *a = left, *b = right;
    return (a->cycle > b->cycle) - (a->cycle < b->cycle);
}

/* The sort is stable, so within a cycle they stay in program order. */
static GArray *list_events(const GArray *log)
{
    GArray *events = g_array_new(false, false, sizeof(struct event));
    uint64_t fetch = 0;
    for (uint32_t id = 0; id < log->len; id++) {
        const struct logged_instruction *own = &g_array_index(log, struct logged_instruction, id);
        fetch = MAX(fetch, own->fetch);
        const uint64_t cycles[STEP_COUNT] = {fetch, own->dispatch, own->issue, own->complete,
                                             own->retire + 1};
        for (struct event event = {0, id, 0}; event.step < STEP_COUNT; event.step++) {
            event.cycle = MAX(event.cycle, cycles[event.step]);
            g_array_append_val(events, event);
        }
    }
    g_array_sort(events, earliest_first);
    return events;
}

static void introduce(GString *out, const struct logged_instruction *instruction, uint32_t id)
{
    g_autofree char *text = instruction_text(&instruction->code);
    g_autofree char *name = format_printable(instruction->function->name, 200);
    g_string_append_printf(
        out, "I\t%u\t%u\t0\nL\t%u\t0\t%" PRIx64 ": %s%s\nL\t%u\t1\tin %s\\nwaited for: %s\n", id,
        id, id, instruction->code.address, text,
        instruction->is_mispredicted ? " (mispredicted)" : "", id, name,
        metric_names[instruction->cause].label);
}

static void add_event(GString *out, const GArray *log, struct event event)
{
    static const char *const stages[STEP_LEAVE] = {"F", "Ds", "X", "Cm"};
    const struct logged_instruction *instruction =
        &g_array_index(log, struct logged_instruction, event.id);
    if (event.step == STEP_FETCH)
        introduce(out, instruction, event.id);
    if (event.step == STEP_LEAVE)
        g_string_append_printf(out, "E\t%u\t0\tCm\nR\t%u\t%u\t0\n", event.id, event.id, event.id);
    else
        g_string_append_printf(out, "S\t%u\t0\t%s\n", event.id, stages[event.step]);
    for (size_t i = 0; event.step == STEP_DISPATCH && i < LOG_MAX_PRODUCERS; i++) {
        uint32_t number = instruction->producers[i];
        if (number && number <= event.id &&
            g_array_index(log, struct logged_instruction, number - 1).retire >= event.cycle)
            g_string_append_printf(out, "W\t%u\t%u\t0\n", event.id, number - 1);
    }
}

char *export_kanata(const struct results *results)
{
    g_autoptr(GArray) events = list_events(results->pipeline);
    GString *out = g_string_new("Kanata\t0004\nC=\t0\n");
    for (unsigned i = 0; i < events->len; i++) {
        const struct event *event = &g_array_index(events, struct event, i);
        if (i && event->cycle > event[-1].cycle)
            g_string_append_printf(out, "C\t%" PRIu64 "\n", event->cycle - event[-1].cycle);
        add_event(out, results->pipeline, *event);
    }
    return g_string_free(out, false);
}
