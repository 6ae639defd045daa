/* dispatch.h: the stage that gives a micro-op a slot, its entries, and a scheduler. */
#pragma once

#include "core/state.h"

/* Moves the op's dispatch on to `cycle`, and returns how many slots that leaves empty. */
HOT_INLINE uint64_t delay(const struct core *core, struct position *at, const struct op *op,
                          uint64_t cycle)
{
    uint64_t lost = (cycle - at->dispatch_cycle - 1) * core->width + at->left + op->opens_slot;
    at->dispatch_cycle = cycle;
    at->left = core->width - op->opens_slot;
    return lost;
}

HOT_INLINE void wait_for_back_end(struct core *core, struct position *at, const struct op *op,
                                  uint64_t cycle, enum full full)
{
    if (cycle > at->dispatch_cycle) {
        uint64_t lost = delay(core, at, op, cycle);
        core->topdown.backend_slots += lost;
        core->topdown.full_slots[full] += lost;
    }
}

/* A load that stops the pipeline retires soon after dispatch goes on, so retirement's waits would
 * not name its cause. */
HOT_INLINE void wait_for_miss(struct core *core, struct position *at, const struct op *op,
                              uint64_t cycle, enum cause cause)
{
    if (cycle > at->dispatch_cycle) {
        uint64_t lost = delay(core, at, op, cycle);
        core->topdown.named_slots[cause] += lost;
        core->topdown.full_slots[FULL_ISSUE] += lost;
    }
}

/* While a mispredicted branch waits, a real core fills its window from the wrong path and then
 * stalls, so a long wait is the back end's. */
HOT_INLINE void wait_for_fetch(struct core *core, struct position *at, const struct op *op)
{
    const struct frontend *frontend = &core->frontend;
    if (unlikely(frontend->redirect_cycle > at->dispatch_cycle)) {
        uint64_t lost = delay(core, at, op, frontend->redirect_cycle);
        uint64_t wasted =
            min_u64(lost, core->spec.rob + (uint64_t)frontend->mispredict_cycles * core->width);
        core->topdown.named_slots[CAUSE_MISPREDICT] += wasted;
        core->topdown.mispredict_slots[frontend->mispredict_kind] += wasted;
        core->topdown.backend_slots += lost - wasted;
        core->topdown.full_slots[FULL_ROB] += lost - wasted;
        if (frontend->ready_cycle == at->dispatch_cycle)
            return;
    }
    core->topdown.named_slots[frontend->cause] += delay(core, at, op, frontend->ready_cycle);
}

/* Which of the structures that the op needs has no room until after `cycle`. */
HOT_INLINE enum full fullest(const struct core *core, const struct op *op, uint64_t cycle)
{
    _Static_assert((int)FULL_ROB == QUEUE_NONE && (int)FULL_BRANCHES == QUEUE_BRANCHES, "");
    if (op->opens_slot && ring_peek(&core->retired, 1) == cycle)
        return FULL_ROB;
    if (op->renames && ring_peek(&core->queues[op->rename_queue], op->renames) == cycle)
        return op->rename_queue;
    return op->queues[ring_peek(&core->queues[op->queues[0]], 1) != cycle];
}

HOT_INLINE void wait_for_entries(struct core *core, struct position *at, const struct op *op)
{
    uint64_t room = 0;
    if (op->opens_slot) {
        ring_take(&core->dispatched, 1, at->dispatch_cycle);
        ring_take(&core->retired, 1, at->retire_cycle);
        at->dispatch_cycle += !at->left;
        at->left = choose(!at->left, core->width, at->left) - 1;
        room = ring_peek(&core->retired, 1);
    }
    if (op->renames)
        room = max_u64(room, ring_peek(&core->queues[op->rename_queue], op->renames));
    if (op->queues[0]) {
        room = max_u64(room, ring_peek(&core->queues[op->queues[0]], 1));
        if (unlikely(op->queues[1]))
            room = max_u64(room, ring_peek(&core->queues[op->queues[1]], 1));
    }
    if (unlikely(room >= at->dispatch_cycle)) {
        /* Only a store holds an entry after it has retired. */
        uint64_t *account = room > at->retire_cycle ? &core->topdown.named_slots[core->commit_cause]
                                                    : &core->topdown.backend_slots;
        uint64_t lost = delay(core, at, op, room + 1);
        *account += lost;
        core->topdown.full_slots[fullest(core, op, room)] += lost;
    }
}

/* The vacancy's cycle is when the op enters its scheduler, or 0 for "at dispatch". */
HOT_INLINE struct vacancy steer(struct core *core, struct position *at, const struct op *op)
{
    struct calendar *calendar = &core->calendar;
    const struct lane **turn = &core->routes.turns[op->route];
    struct vacancy vacancy = {*turn, 0};
    if (vacancy.lane->has_backlog) {
        wait_for_back_end(core, at, op, ring_peek(&core->backlog, 1), FULL_SCHEDULER);
        vacancy.cycle = max_u64(at->dispatch_cycle, calendar->backlog_cycle);
        if (!calendar_has_room(calendar, vacancy.lane))
            vacancy = calendar_wait_in_backlog(calendar, vacancy.lane, at->dispatch_cycle);
        ring_take(&core->backlog, 1, vacancy.cycle);
    } else if (unlikely(!calendar_has_room(calendar, vacancy.lane))) {
        vacancy = calendar_wait_for_room(calendar, vacancy.lane, at->dispatch_cycle);
        wait_for_back_end(core, at, op, vacancy.cycle, FULL_SCHEDULER);
    }
    *turn = vacancy.lane->next;
    return vacancy;
}

HOT_INLINE struct vacancy dispatch(struct core *core, struct position *at, const struct op *op)
{
    wait_for_entries(core, at, op);
    struct vacancy vacancy = steer(core, at, op);
    if (unlikely(core->frontend.ready_cycle > at->dispatch_cycle))
        wait_for_fetch(core, at, op);
    return vacancy;
}
