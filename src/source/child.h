/* child.h: the commands' own processes: starting them, passing signals on, and reaping them.
 *
 * A signal sent to cputwin goes to each, whose ends then bring the report. A second one soon after
 * the first kills them.
 */
#pragma once

#include "source/emulator.h"

enum child_streams {
    STREAMS_OWN,     /* cputwin's */
    STREAMS_OUTPUTS, /* and its input afresh if that is a file, or else none */
    STREAMS_SILENT,  /* the same input, and no outputs */
};

/* Returns its process id, or 0. */
int32_t child_start(const struct emulator *emulator, enum child_streams streams, GError **error);

bool child_all_have_ended(void);

void child_kill_all(void);

/* The latest signal that asked cputwin itself to stop, which the commands got too; or 0. */
int child_stop_signal(void);

/* Waits for all, and forgets them. Returns the wait status of the first that failed, or else 0. */
int child_collect_status(void);

/* Gives the processes that they left behind a moment to end. Returns whether some still run. */
bool child_wait_for_orphans(void);
