/* roofs.h: the most arithmetic and bandwidth that some cores can sustain.
 *
 * A multiply-add is two operations. Bandwidths are of reading, in 10^9 bytes a second.
 */
#pragma once

#include "machine/machine.h"

enum precision { PRECISION_SINGLE, PRECISION_DOUBLE, PRECISION_COUNT };
enum roof { ROOF_L1, ROOF_L2, ROOF_L3, ROOF_DRAM, ROOF_COUNT };

struct roofs {
    uint32_t cores;
    double vector_gflops[PRECISION_COUNT], scalar_gflops[PRECISION_COUNT];
    double gbs[ROOF_COUNT]; /* 0 for a level that is absent */
};

/* From the machine's values, for its first `cores` cores. */
struct roofs roofs_of_machine(const struct machine *machine, uint32_t cores);
