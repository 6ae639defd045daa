/* stage.h: the threads and spaces of a replay, which act out a journal's entries.
 *
 * Nothing in an entry is trusted: one that the simulation could not take is refused.
 */
#pragma once

#include "trace/model.h"

struct actor {
    struct thread *thread;
    struct space *space;
    int32_t cpu; /* -1 while it is on none */
    struct course course;
};

struct stage {
    struct simulation *simulation;
    struct actor *entered; /* or NULL */
    GPtrArray *spaces;     /* by number; NULL where free */
    GHashTable *actors;    /* by number */
    uint32_t thread_count, cpu_count;
    bool is_taken[MACHINE_MAX_CPUS];
    uint64_t slept_ns;
    uint64_t moment_count;
    struct moment *moments; /* the latest KEPT_MOMENTS */
};

void stage_init(struct stage *stage, struct simulation *simulation, uint32_t cpu_count);

/* Ends the threads and spaces that are left. */
void stage_clear(struct stage *stage);

/* The latest is of age 1. NULL if there is none. */
const struct moment *stage_moment(const struct stage *stage, uint64_t age);

bool stage_act(struct stage *stage, const struct journal_entry *entry);
