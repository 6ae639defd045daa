/* chart.h: a line chart as inline SVG, with labelled marks on its x axis.
 *
 * The y axis starts at zero, or is logarithmic if the values span a wide range. Points that an axis
 * cannot show are left out, and a note says how many.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct chart_point {
    double x, y;
};

struct chart_series {
    const char *label;
    unsigned colour; /* 0 is the subject's; the others' repeat after a while, dashed */
    const struct chart_point *points;
    size_t count;
};

struct chart_mark {
    double x;
    const char *name, *value; /* the name is cut if the two are too long */
    bool is_doubtful;
};

struct chart {
    const char *title, *x_label, *y_label; /* the title is only for screen readers */
    bool log_x;
    bool is_wide;    /* as the page is */
    bool is_steps;   /* the points are only corners: they get no dots, and y stays linear */
    bool is_y_close; /* y spans only the values, as suits ratios near 1 */
    const struct chart_series *series; /* the first is the subject, on which the marks sit */
    size_t series_count;
    const struct chart_mark *marks;
    size_t mark_count;
};

void chart_draw(GString *out, const struct chart *chart);
