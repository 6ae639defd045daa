/* sharing.h: which lines pass between cores, who uses which bytes, and what it costs.
 *
 * A coherence miss is true sharing if the thread, while it then has the line, touches a byte that
 * another wrote since it last had it, or writes one that another read. Otherwise it is false
 * sharing.
 */
#pragma once

#include "memory/coherence.h"
#include "sim/layout.h"
#include "sim/results.h"

/* Who makes an access. */
struct visitor {
    uint32_t thread;
    struct layout *layout;
    struct place place, caller;
};

struct sharing;

struct sharing *sharing_new(uint32_t line_size);
void sharing_free(struct sharing *sharing);

/* Returns whether it wants to see further accesses to the line. */
bool sharing_see(struct sharing *sharing, const struct sighting *sighting,
                 const struct visitor *visitor);

/* Adds the costliest lines. */
void sharing_report(struct sharing *sharing, struct results *results);
