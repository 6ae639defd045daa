/* chart_frame.h: the axes, grid and labels that every chart is drawn in. */
#pragma once

#include "report/axis.h"

/* In pixels. A wide chart is drawn at both widths, and the style sheet shows the one that fits. */
enum { CHART_WIDTH = 380, CHART_WIDE_WIDTH = 960, CHART_FONT = 12 };

struct chart_frame {
    const char *title, *x_label, *y_label; /* the title is only for screen readers */
    const char *style;                     /* the drawing's classes */
    struct axis x, y;                      /* finished */
    int width;
};

/* Each gives an axis its pixels. */
void chart_frame_place_x(struct chart_frame *frame);
void chart_frame_place_y(struct chart_frame *frame, double top, double height);

/* Opens an <svg>, which the caller fills and closes. */
void chart_frame_begin(GString *out, const struct chart_frame *frame);
