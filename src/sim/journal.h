/* journal.h: a listener to all that a source tells a simulation, which is how traces are written.
 *
 * It hears of each thing before the simulation acts on it, whatever the region, and changes no
 * figure. An implementation starts with this structure.
 */
#pragma once

#include "sim/threads.h"

/* The calls of simulation.h and threads.h that are not about a block, each with its arguments.
 * Traces hold these numbers, so add only at the end.
 * X(id, how many fields, whether it has a moment, whether it has text) */
#define JOURNAL_ENTRIES(X)                                              \
    X(SPACE_NEW, 1, false, false)    /* its parent plus one, or 0 */    \
    X(SPACE_FREE, 1, false, false)   /* space */                        \
    X(SPACE_CLEAR, 1, false, false)  /* space */                        \
    X(SPACE_NAME, 1, false, true)    /* space */                        \
    X(SPACE_CODE, 4, false, true)    /* space, start, end, offset */    \
    X(SPACE_MOVE, 4, false, false)   /* space, address, bytes, where */ \
    X(SPACE_ADVISE, 4, false, false) /* space, address, bytes, huge */  \
    X(SPACE_SHARE, 4, false, false)  /* space, address, bytes, name */  \
    X(THREAD_NEW, 1, true, false)    /* space */                        \
    X(THREAD_END, 1, false, false)   /* thread */                       \
    X(THREAD_ENTER, 1, false, false) /* thread */                       \
    X(THREAD_PLACE, 2, false, false) /* thread, processor */            \
    X(THREAD_LEAVE, 1, false, false) /* thread */                       \
    X(THREAD_WAKE, 2, true, false)   /* thread, has latency */          \
    X(THREAD_WAIT, 1, true, false)   /* thread */                       \
    X(MOMENT_OF, 1, false, false)    /* thread */                       \
    X(MOMENT_LATEST, 0, false, false)                                   \
    X(MOMENT_DEADLINE, 1, true, false) /* nanoseconds after it */       \
    X(KERNEL, 2, false, false)         /* enum kernel_cost, count */    \
    X(SLEEP, 1, false, false)          /* nanoseconds */                \
    X(AFTER_CALL, 0, false, false)                                      \
    X(FORGET_LATEST, 0, false, false)

enum entry_kind {
#define X(id, fields, has_moment, has_text) ENTRY_##id,
    JOURNAL_ENTRIES(X)
#undef X
        ENTRY_KIND_COUNT
};

struct journal_entry {
    enum entry_kind kind;
    uint64_t fields[4]; /* spaces and threads by their numbers */
    const struct moment *moment;
    const char *text; /* interned */
};

struct origin;

struct journal {
    /* The block still has its micro-ops. What this returns is kept as the timed block's `note`. */
    void *(*add_block)(struct journal *journal, const struct block *block, struct place place);
    void (*drop_block)(struct journal *journal, struct timed_block *block); /* by its last user */

    /* As simulation_run, for the block's first `instructions`. Threads are counted from 1. */
    void (*run)(struct journal *journal, uint32_t thread, const struct timed_block *block,
                const access_t *accesses, uint64_t next_pc, uint32_t instructions);
    void (*transfer)(struct journal *journal, uint32_t thread, access_t access, bool is_store);

    /* These may be NULL. What `hear` returns for a new moment is kept as its `note`. */
    uint64_t (*hear)(struct journal *journal, const struct journal_entry *entry);
    void (*end)(struct journal *journal, const struct origin *origin);

    bool has_failed; /* it sets this to have the program stopped */

    /* Its user may set these. */
    uint64_t most_instructions; /* if not 0, the program is stopped soon after so many */
    bool ignores_figures;       /* of this execution, so there are no warnings about them */
};

static inline bool journal_is_full(const struct journal *journal, uint64_t instructions)
{
    return journal->most_instructions && instructions >= journal->most_instructions;
}

#define JOURNAL_TELL(simulation, ...)                                                \
    ((simulation)->options.journal && (simulation)->options.journal->hear            \
         ? (simulation)                                                              \
               ->options.journal->hear((simulation)->options.journal,                \
                                       &(struct journal_entry){.kind = __VA_ARGS__}) \
         : 0)
