/* sweep_export.h: a sweep's points for other programs. The caller frees each text. */
#pragma once

#include "sweep/sweep.h"

char *sweep_json(const struct sweep *sweep);

/* A row for each of the JSON's points, with nested keys joined by dots. */
char *sweep_csv(const struct sweep *sweep);
