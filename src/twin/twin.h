/* twin.h: the machine that a probe's results describe. docs/twin.md gives the rules.
 *
 * Any results have a twin, however few or odd their findings. Each of its values is `measured`,
 * `fitted` to a measurement by a rule, or `estimated` from the nearest shipped machine.
 */
#pragma once

#include "machine/machine.h"
#include "probe/results.h"

/* Both take the first kind of core, and fail only if no shipped machine is installed. */
struct machine *twin_machine(const struct probe_results *results, GError **error);
struct machine *twin_nearest(const struct probe_results *results, GError **error);
