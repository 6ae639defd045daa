/* sibling.h: notices an SMT sibling, even one that the kernel does not know of.
 *
 * The sentinel is two chains of square roots with NOPs between them: more than half the reorder
 * window holds, but fewer than all of it. They overlap only while the thread has the whole window.
 * A sibling that never sleeps cannot be seen this way.
 */
#pragma once

#include "probe.h"

/* Finds the window, and gives the sampler its sentinel. */
void sibling_watch(struct probe *probe);

/* Whether the window has just been seen larger than it was at first; if so, it watches anew. */
bool sibling_was_hidden(struct probe *probe);

/* Warns if the core was often shared. */
void sibling_report(struct probe *probe);
