/* roofline_chart.h: arithmetic against intensity on logarithmic axes, as inline SVG.
 *
 * Each level of memory has a sloping roof. Each point has a dot in that level's colour for every
 * level that moved any of its bytes, and the dots carry its number, counted from 1.
 */
#pragma once

#include "sim/breakdown.h"

struct roofline_point {
    const char *name;
    struct roof_point at;
};

/* There must be a point. */
void roofline_chart_draw(GString *out, const struct roofs *roofs,
                         const struct roofline_point *points, size_t count);
