/* launch.h: runs the static probe binary, on the host or inside the simulator.
 *
 * The binary gets the same arguments either way, and none names the machine. Ctrl-C reaches it, and
 * what it had measured comes back as results that are not complete.
 */
#pragma once

#include "machine/machine.h"
#include "twin/read.h"

struct probe_request {
    struct machine *machine; /* NULL for the host */
    const char *only, *cpu;  /* the binary's own options, or NULL */
};

/* If the binary refuses the request it says why on stderr itself, and the error's code is this. */
enum { PROBE_REFUSED = 2 };

struct probe_results *probe_launch(const struct probe_request *request, GError **error);
