/* runner.h: chooses the stages that a run needs, and takes one core through them. */
#pragma once

#include "probe.h"

/* The first of the comma-separated keys that no stage finds, or NULL. The caller frees it. */
char *runner_unknown_key(const char *only);

/* Prints the keys of every stage. */
void runner_list(FILE *out);

struct run_plan {
    const char *only; /* keys or their beginnings, between commas; NULL for all */
    bool skips_chip, keeps_to_core;
    double seconds; /* it stops waiting for a quiet core so as to end by then */
};

/* Measures probe->results->cpu, to which the caller has pinned itself. */
void runner_run(struct probe *probe, struct run_plan plan);
