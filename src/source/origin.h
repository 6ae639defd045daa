/* origin.h: the machine that a program took itself to be on, and what that means for others. */
#pragma once

#include "source/image.h"
#include "source/job.h"

struct origin {
    const char *name, *digest, *qemu_cpu;
    uint32_t isa, cores;
    bool has_smt;
    bool was_skimmed;              /* in part, so its clock was not the machine's */
    bool read_clock, counted_cpus; /* the program did */
    char *const *warnings;         /* about how the program ended; ends with NULL */
};

/* Warns of the job's machines whose figures may not be those of an execution of their own. In an
 * execution, the first is the origin. */
void origin_warn_of_execution(const struct origin *origin, const struct job *job,
                              const struct catalog *catalog, struct results *results);
void origin_warn_of_replay(const struct origin *origin, const struct job *job,
                           const struct catalog *catalog, struct results *results);
