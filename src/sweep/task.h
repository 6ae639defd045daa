/* task.h: one point's `cputwin run`, here or on another node. */
#pragma once

#include "base/document.h"
#include "sweep/process.h"
#include "sweep/sweep.h"

struct task {
    char **arguments; /* of `cputwin run` */
    struct surroundings surroundings;
    const char *machine_digest;
    int exit_status; /* that of a good run */
};

/* The code of an error that says nothing about the point: something killed its process. */
enum { TASK_LOST = 1 };

/* Returns the run's totals. A program that crashed or gave another exit status fails. */
json_t *task_run(const struct task *task, GError **error);

/* Adds the -m and --set options that make the design. */
void task_add_design(GStrvBuilder *arguments, const struct design *design);

/* The `cputwin run` arguments of a point, once its supply is ready. */
char **task_arguments(const struct supply *supply, const struct design *design);

/* Whether a program's exit status, which is 128 + a signal, is the `expected` one. */
bool task_check_status(int status, int expected, const struct exit_report *report, GError **error);

/* Sets the error to why a cputwin left no result, and returns false. */
bool task_fail(const struct exit_report *report, GError **error);
