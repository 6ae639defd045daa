/* axis.h: a chart's scale, from values to pixels, with round numbers for its ticks. */
#pragma once

#include "report/format.h"

#include <stdbool.h>

enum { AXIS_MAX_TICKS = 16 };

enum axis_scale {
    AXIS_LINEAR,
    AXIS_BINARY,  /* logarithmic, with ticks at powers of two; 1K is 1024 */
    AXIS_DECIMAL, /* logarithmic, with ticks at 1, 2, 5, 10 and so on */
};

struct axis {
    enum axis_scale scale;
    double low, high;             /* of the values so far; low > high if there are none */
    double low_pixel, high_pixel; /* where those two go */
    bool has_fractions;           /* if no value has, no tick of a linear scale has */
    double ticks[AXIS_MAX_TICKS];
    size_t tick_count;
};

struct axis axis_new(enum axis_scale scale);

/* False for NAN, for what is too vast to do sums with, and below a logarithmic scale. */
bool axis_can_show(const struct axis *axis, double value);

/* Makes room for the value, if it can be shown. */
void axis_include(struct axis *axis, double value);

/* Call once all values are in. With `is_rounded`, the range grows towards the next ticks. */
void axis_finish(struct axis *axis, bool is_rounded);

/* The same for a linear axis that is to span only its values, with a margin. */
void axis_finish_close(struct axis *axis);

double axis_pixel(const struct axis *axis, double value);
struct short_text axis_label(const struct axis *axis, double value);
