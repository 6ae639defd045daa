/* sweep_options.h: the command line of `cputwin sweep`. */
#pragma once

#include "sweep/runner.h"

enum sweep_output { SWEEP_CSV, SWEEP_JSON, SWEEP_HTML, SWEEP_OUTPUT_COUNT };

/* Its paths are absolute, since a study's folder becomes the current one. */
struct sweep_options {
    struct study *study; /* finished */
    char *study_path;    /* or NULL */
    char *paths[SWEEP_OUTPUT_COUNT];
    struct runner_options runner;
};

bool sweep_options_parse(struct sweep_options *options, char **argv, GError **error);
void sweep_options_clear(struct sweep_options *options);
typedef struct sweep_options sweep_options_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sweep_options_t, sweep_options_clear)
