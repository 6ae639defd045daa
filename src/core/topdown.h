/* topdown.h: what each dispatch slot went to.
 *
 * An empty slot is the back end's if a structure was full, else fetch's. The back end's are shared
 * out, a stretch at a time, in proportion to what the oldest micro-op was waiting for.
 */
#pragma once

#include "core/counts.h"

/* A wait is a cause, or past those, one pipe. */
enum { WAIT_PIPE = CAUSE_COUNT, WAIT_COUNT = WAIT_PIPE + MACHINE_MAX_PIPES };

static inline enum cause cause_of_wait(unsigned wait)
{
    return wait < WAIT_PIPE ? (enum cause)wait : CAUSE_PIPES;
}

struct topdown_account {
    uint64_t backend_slots;            /* not yet shared out */
    uint64_t waited[WAIT_COUNT];       /* cycles that retirement waited, in this stretch */
    uint64_t named_slots[CAUSE_COUNT]; /* whose cause was known when they were lost */
    double shared_slots[WAIT_COUNT];
    uint64_t full_slots[FULL_COUNT], mispredict_slots[MISPREDICT_KIND_COUNT];
    /* By cause, with the back end's as CAUSE_DEPENDENCY: at the last survey, and in the stretch
     * before it. */
    uint64_t surveyed_slots[CAUSE_COUNT], recent_slots[CAUSE_COUNT];
};

/* Notes where the slots have gone since the last call. `used` are all that ever retired. */
void topdown_survey(struct topdown_account *account, uint64_t used);

/* Even where width or fetch sets the pace, the oldest micro-op is always waiting out its own
 * latency. So such a wait, which ends at `cycle`, is named as the recent slots were, in proportion.
 */
enum cause topdown_name_wait(const struct topdown_account *account, unsigned wait, uint64_t cycle);

/* Ends a stretch. */
void topdown_share_out(struct topdown_account *account);

/* Fills in the slots, to sum to `total`; those after the last dispatch are the back end's. */
void topdown_read(struct topdown_account account, uint64_t used, uint64_t total,
                  struct core_counts *counts);
