/* session.h: what the parts of the runner share. */
#pragma once

#include "sweep/process.h"
#include "sweep/runner.h"
#include "sweep/store.h"

struct session {
    struct sweep *sweep;
    const struct runner_options *options;
    struct workspace *workspace;
    const char *simulator;            /* its content hash */
    struct surroundings surroundings; /* a workload's own input replaces this one */
    GMutex scratch_lock;              /* held while a program with a scratch file executes */
};

/* runner.c: the content hash of a point whose supply is ready. */
char *session_point_key(const struct session *session, const struct point *point);

/* crew.c: calls `work` for each item, on the session's number of threads, unless it must stop. */
typedef void crew_work(struct session *session, void *item);
void crew_run(struct session *session, const char *what, crew_work *work, const GPtrArray *items);

/* surroundings.c */

/* Takes them from this process. If its input is a pipe that has yet to send anything, the programs
 * get a silent one, and are stopped when it does: then call surroundings_save_input. */
bool surroundings_take(struct session *session, GError **error);
bool surroundings_save_input(struct session *session, GError **error);
void surroundings_clear(struct surroundings *surroundings);

/* It points into the session's. */
struct surroundings surroundings_of(const struct session *session, const struct workload *workload);

/* supply.c: gives each supply its recording or its reason, and its digest, or its error. */
void supplies_prepare(struct session *session);

/* A file that two of its executions at once could spoil for each other, or NULL. */
const char *supply_scratch(const struct supply *supply);

/* cluster.c: runs these points through Slurm. */
bool cluster_run(struct session *session, const GPtrArray *points, GError **error);
