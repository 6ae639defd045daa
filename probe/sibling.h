/* sibling.h: notices an SMT sibling, even one that the kernel does not know of.
 *
 * The sentinel is two chains of square roots with NOPs between them: more than half the reorder
 * window holds, but fewer than all of it. They overlap only while the thread has the whole window.
 * A sibling that never sleeps makes half the window look like all of it. That shows only as a rate
 * of NOPs that wavers, or in the kernel's own account of a sibling that it knows.
 */
#pragma once

#include "probe.h"

/* Finds the window, and gives the sampler its sentinel. It waits so long for the core to be alone.
 */
void sibling_watch(struct probe *probe, double patience_ns);

/* Looks again, and says whether what it sees discredits the samples that have been taken. */
bool sibling_was_hidden(struct probe *probe);

/* Warns if the core was often shared. */
void sibling_report(struct probe *probe);
