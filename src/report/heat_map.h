/* heat_map.h: a matrix as inline SVG, coloured from its least figure to its greatest.
 *
 * Cells show their figures where there is room. A few far outliers take the last colour, so that
 * they do not flatten the rest, and the key says so.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct heat_map {
    const char *title; /* only for screen readers */
    const char *row_label, *column_label, *unit;
    size_t rows, columns;
    char *const *row_names, *const *column_names;
    const double *cells; /* row by row; NAN where there is no figure */
};

/* Whether it is drawn for the page's whole width, and not for half of it. */
bool heat_map_is_wide(const struct heat_map *map);

void heat_map_draw(GString *out, const struct heat_map *map);
