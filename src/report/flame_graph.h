/* flame_graph.h: call stacks as inline SVG, callers above callees and the costliest on the left.
 *
 * A frame is as wide as its cycles with its callees', and has the colour of its file. Frames under
 * about a pixel are left out, and wider ones too if there would be thousands.
 */
#pragma once

#include "sim/results.h"

/* Returns the share of all cycles under which frames were left out. The profile must be exact. */
double flame_graph_draw(GString *out, const struct machine_result *machine);
