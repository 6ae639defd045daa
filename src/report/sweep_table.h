/* sweep_table.h: one workload's points as cells, which the terminal and the page both show. */
#pragma once

#include "sweep/sweep.h"

/* In characters. */
enum { SWEEP_LABEL_WIDTH = 60 };

/* The cells that tell a design from the others: machine, settings and varied keys. With no
 * `design`, their headings. The caller frees each list. */
char **sweep_design_cells(const struct sweep *sweep, const struct design *design);

/* The figures of a finished point. With no `point`, their headings. */
char **sweep_figure_cells(const struct point *point);

/* Such as "zen5, core.rob=64", leaving out what all designs share, and the variation `omitted`. */
char *sweep_design_label(const struct sweep *sweep, const struct design *design,
                         const struct variation *omitted);

/* How a workload's points were run, and how many instructions they have. */
char *sweep_describe_workload(const struct sweep *sweep, size_t workload);

/* The whole report, for a terminal. */
char *sweep_text(const struct sweep *sweep);
