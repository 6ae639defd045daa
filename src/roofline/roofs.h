/* roofs.h: the most arithmetic and bandwidth that some cores can sustain.
 *
 * A multiply-add is two operations. Bandwidths are of reading, in 10^9 bytes a second; writes have
 * buses of their own to the caches, so a level's reads and writes together can pass its roof.
 * A machine's roofs leave out fetch, latency and the window, so a program may stay under them, but
 * cannot pass them.
 */
#pragma once

#include "machine/machine.h"

enum precision { PRECISION_SINGLE, PRECISION_DOUBLE, PRECISION_COUNT };
enum roof { ROOF_L1, ROOF_L2, ROOF_L3, ROOF_DRAM, ROOF_COUNT };

struct roofs {
    uint32_t cores;
    double vector_gflops[PRECISION_COUNT], scalar_gflops[PRECISION_COUNT];
    double gbs[ROOF_COUNT]; /* 0 for a level that is absent */

    uint32_t vector_bits;               /* of the widest operation counted; 0 if all are scalar */
    double fma_gflops[PRECISION_COUNT]; /* from multiply-adds alone; 0 if there are none */
    const char *limits[ROOF_COUNT];     /* the machine's key that sets each bandwidth, or NULL */
};

/* From the machine's values, for its first `cores` cores. */
struct roofs roofs_of_machine(const struct machine *machine, uint32_t cores);

/* The same for programs in `isa`, which need not be the machine's own. */
struct roofs roofs_for_isa(const struct machine *machine, enum isa isa, uint32_t cores);
