#include "core/topdown.h"

#include "base/arith.h"

#include <stddef.h>

void topdown_share_out(struct topdown_account *account)
{
    uint64_t total = 0;
    for (size_t wait = 0; wait < WAIT_COUNT; wait++)
        total += account->waited[wait];
    if (!total) /* nothing waited, so the window was too small for the pipeline's own depth */
        total = account->waited[CAUSE_DEPENDENCY] = 1;
    double slots_per_cycle = (double)account->backend_slots / (double)total;
    for (size_t wait = 0; wait < WAIT_COUNT; wait++) {
        account->shared_slots[wait] += slots_per_cycle * (double)(int64_t)account->waited[wait];
        account->waited[wait] = 0;
    }
    account->backend_slots = 0;
}

void topdown_survey(struct topdown_account *account, uint64_t used)
{
    uint64_t held = account->named_slots[CAUSE_MISPREDICT];
    for (size_t full = 0; full < FULL_COUNT; full++)
        held += account->full_slots[full];
    for (size_t cause = 0; cause <= CAUSE_DEPENDENCY; cause++) {
        uint64_t slots = cause == CAUSE_RETIRING     ? used
                         : cause == CAUSE_DEPENDENCY ? held
                         : cause >= CAUSE_ICACHE     ? account->named_slots[cause]
                                                     : 0;
        account->recent_slots[cause] = slots - account->surveyed_slots[cause];
        account->surveyed_slots[cause] = slots;
    }
}

enum cause topdown_name_wait(const struct topdown_account *account, unsigned wait, uint64_t cycle)
{
    enum cause own = cause_of_wait(wait);
    uint64_t total = 0;
    for (size_t cause = 0; cause <= CAUSE_DEPENDENCY; cause++)
        total += account->recent_slots[cause];
    if (!total || (own > CAUSE_L1 && own != CAUSE_FORWARDING))
        return own;
    uint64_t slot = (random_next(&cycle) >> 40) * total >> 24;
    for (enum cause cause = 0; cause < CAUSE_DEPENDENCY; slot -= account->recent_slots[cause++])
        if (slot < account->recent_slots[cause])
            return cause;
    return own;
}

static double sum_slots(const struct topdown_account *account, double slots[CAUSE_COUNT])
{
    double total = 0;
    for (size_t cause = 0; cause < CAUSE_COUNT; cause++)
        total += slots[cause] = (double)account->named_slots[cause];
    for (unsigned wait = 0; wait < WAIT_COUNT; wait++) {
        slots[cause_of_wait(wait)] += account->shared_slots[wait];
        total += account->shared_slots[wait];
    }
    return total;
}

void topdown_read(struct topdown_account account, uint64_t used, uint64_t total,
                  struct core_counts *counts)
{
    account.named_slots[CAUSE_RETIRING] = used;
    double accounted = sum_slots(&account, counts->slots);
    account.backend_slots =
        accounted < (double)total ? (uint64_t)((double)total - accounted + 0.5) : 0;
    topdown_share_out(&account);
    sum_slots(&account, counts->slots);
    for (size_t pipe = 0; pipe < MACHINE_MAX_PIPES; pipe++)
        counts->pipe_slots[pipe] = account.shared_slots[WAIT_PIPE + pipe];
    for (size_t full = 0; full < FULL_COUNT; full++)
        counts->full_slots[full] = (double)account.full_slots[full];
    for (size_t kind = 0; kind < MISPREDICT_KIND_COUNT; kind++)
        counts->mispredict_slots[kind] = (double)account.mispredict_slots[kind];
}
