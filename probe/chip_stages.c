#include "memory_stages.h"

const struct stage chip_stages[] = {
    {"core to core", "coherence.near_ns coherence.far_ns chip.cluster core_to_core*", NULL,
     GROUP_CHIP, 1, true, probe_core_to_core},
    {"false sharing", "coherence.false_sharing", NULL, GROUP_CHIP, 0.2, true, probe_false_sharing},
    {"bandwidth of all cores", "dram.chip_gbs chip.cores", "dram.latency_ns", GROUP_CHIP, 1, true,
     probe_scaling},
    {"SMT", "smt.rob smt.*",
     "core.width core.rob core.int_renames core.load_queue core.store_queue branch.return_stack "
     "l1d.size dtlb.entries",
     GROUP_CHIP, 2, true, probe_smt},
    {0},
};
