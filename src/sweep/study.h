/* study.h: what a sweep is asked for: machines x groups of settings x varied keys x workloads.
 *
 * The command line and a YAML file both fill one in. Its paths start from the current folder.
 */
#pragma once

#include "sweep/variation.h"

enum { STUDY_FORMAT_VERSION = 1 };

/* A machine, or a named group of settings. */
struct variant {
    char *name;
    char *machine;        /* as -m takes it; in a group, NULL or one in the design's place */
    char *location;       /* "file:line", or NULL */
    GPtrArray *overrides; /* each KEY=VALUE */
};

struct workload {
    char *name, *location;
    char **command; /* or NULL, if there is a trace */
    char *trace;
    char *input;        /* the file that is its standard input, or NULL */
    GPtrArray *options; /* for `cputwin run`: each --name or --name=value */
    int exit_status;    /* that of a good run */
    bool must_execute;
};

/* An option of `cputwin run` that a workload may have. */
struct workload_option {
    const char *name;
    const char *value; /* its placeholder; NULL for a flag */
    const char *help;
    bool needs_execution;
};

enum { WORKLOAD_OPTION_COUNT = 12 };
extern const struct workload_option workload_options[WORKLOAD_OPTION_COUNT];

struct study {
    char *name; /* or NULL */
    size_t most_points;
    GPtrArray *machines, *groups; /* of struct variant; there may be no groups */
    GPtrArray *overrides;         /* of every point */
    GPtrArray *variations, *workloads;

    /* With factors, the groups are all their combinations in shares.h's order, and then the goal.
     */
    GPtrArray *factors; /* of struct variant */
    char *goal;         /* the machine that they lead towards, or NULL */
};

struct study *study_new(size_t most_points);
void study_free(struct study *study);
typedef struct study study_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(study_t, study_free)

/* Each returns the new, empty member, which the study owns. */
struct variant *study_add_variant(GPtrArray *variants, const char *name, const char *machine);
struct workload *study_add_workload(struct study *study);
struct variation *study_add_variation(struct study *study, const char *key, GError **error);

bool study_add_override(GPtrArray *overrides, const char *key, const char *value, GError **error);

/* `value` is NULL for a flag. */
void workload_add_option(struct workload *workload, const char *name, const char *value);
bool workload_has_option(const struct workload *workload, const char *name);

/* Reads a YAML study, and makes its folder the current one. */
bool study_read(struct study *study, const char *path, GError **error);

/* Refuses too many points, and machines, programs and files that are not there. Names the
 * workloads that have no name. */
bool study_finish(struct study *study, GError **error);

/* Its name, or else its first workload's. */
const char *study_title(const struct study *study);

/* Puts "`location`: " before the error, unless that is NULL. Returns false. */
bool study_blame(const char *location, GError **error);
