/* what_if.h: a machine with one limit lifted at a time, each timed on the same execution. */
#pragma once

#include "machine/machine.h"
#include "sim/results.h"

enum { WHAT_IF_COUNT = 10 };

/* Appends to `machines` a variant of its first for each name, or for all if `names` is NULL, and
 * returns an array of as many struct what_if. A lift that changes nothing is left out. */
GArray *what_if_add_machines(GPtrArray *machines, const char *names, GError **error);

/* Takes the variants' results off the end of the list of machines, and ranks them. */
void what_if_collect(GArray *what_ifs, struct results *results);

/* The names, for help. The caller frees it. */
char *what_if_names(void);
