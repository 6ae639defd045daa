#include "report/roofline_chart.h"

#include "report/chart_frame.h"
#include "report/html.h"

#include <math.h>

enum { TOP_MARGIN = 22, WIDE_HEIGHT = 320, NARROW_HEIGHT = 260, DOT_RADIUS = 8, NAME_WIDTH = 120 };

static const char *const precision_names[PRECISION_COUNT] = {"single", "double"};

/* A roof of arithmetic. */
struct ceiling {
    double gflops;
    bool is_scalar;
    unsigned precisions; /* a bit for each that has it */
};

struct plot {
    const struct roofs *roofs;
    const struct roofline_point *points;
    size_t count;
    struct ceiling ceilings[2 * PRECISION_COUNT];
    size_t ceiling_count;
    double peak_gflops, peak_gbs;
    struct chart_frame frame;
};

static void add_ceiling(struct plot *plot, double gflops, bool is_scalar, enum precision precision)
{
    if (!axis_can_show(&plot->frame.y, gflops))
        return;
    size_t i = 0;
    while (i < plot->ceiling_count &&
           (plot->ceilings[i].gflops != gflops || plot->ceilings[i].is_scalar != is_scalar))
        i++;
    plot->ceilings[i] =
        (struct ceiling){gflops, is_scalar, plot->ceilings[i].precisions | 1U << precision};
    plot->ceiling_count = MAX(plot->ceiling_count, i + 1);
    plot->peak_gflops = fmax(plot->peak_gflops, gflops);
}

/* Only for the precisions that the points use. */
static void find_ceilings(struct plot *plot)
{
    for (size_t i = 0; i < plot->count; i++) {
        enum precision precision = plot->points[i].at.precision;
        double vector = plot->roofs->vector_gflops[precision];
        double scalar = plot->roofs->scalar_gflops[precision];
        add_ceiling(plot, scalar, true, precision);
        if (vector > scalar)
            add_ceiling(plot, vector, false, precision);
    }
}

static void include_with_room(struct axis *axis, double value)
{
    axis_include(axis, value / 1.3);
    axis_include(axis, value * 1.3);
}

/* They hold every dot, and every corner of a roof. */
static void fit_axes(struct plot *plot)
{
    struct axis *x = &plot->frame.x, *y = &plot->frame.y;
    for (size_t i = 0; i < plot->ceiling_count; i++)
        include_with_room(y, plot->ceilings[i].gflops);
    for (size_t i = 0; i < plot->count; i++)
        include_with_room(y, plot->points[i].at.gflops);
    for (enum roof level = 0; level < ROOF_COUNT; level++) {
        double gbs = plot->roofs->gbs[level];
        if (gbs <= 0)
            continue;
        plot->peak_gbs = fmax(plot->peak_gbs, gbs);
        axis_include(x, y->low / gbs);
        axis_include(x, 4 * plot->peak_gflops / gbs);
        for (size_t i = 0; i < plot->count; i++)
            include_with_room(x, plot->points[i].at.intensity[level]);
    }
    axis_finish(x, true);
    axis_finish(y, true);
}

static void draw_slope(GString *out, const struct plot *plot, enum roof level)
{
    const struct axis *x = &plot->frame.x, *y = &plot->frame.y;
    double gbs = plot->roofs->gbs[level], from = fmax(x->low, y->low / gbs);
    double top = plot->ceiling_count ? plot->peak_gflops : fmin(y->high, x->high * gbs);
    html_add(out,
             "<line class='roof s%u' x1='%.1f' y1='%.1f' x2='%.1f' y2='%.1f'>"
             "<title>%s: %s GB/s</title></line>\n",
             level, axis_pixel(x, from), axis_pixel(y, from * gbs), axis_pixel(x, top / gbs),
             axis_pixel(y, top), roof_labels[level], format_figure(gbs).text);
}

static void draw_ceiling(GString *out, const struct plot *plot, const struct ceiling *ceiling)
{
    const struct axis *x = &plot->frame.x;
    double y = axis_pixel(&plot->frame.y, ceiling->gflops);
    double from = axis_pixel(x, CLAMP(ceiling->gflops / plot->peak_gbs, x->low, x->high));
    bool is_shared = ceiling->precisions == (1U << PRECISION_COUNT) - 1;
    html_add(out,
             "<g class='ceiling'><line class='roof%s' x1='%.1f' y1='%.1f' x2='%.1f' y2='%.1f'/>"
             "<text class='end' x='%.1f' y='%.1f'>%s %s: %s</text></g>\n",
             ceiling->gflops < plot->peak_gflops ? " lower" : "", from, y, x->high_pixel, y,
             x->high_pixel, y - 5, ceiling->is_scalar ? "scalar" : "vector",
             is_shared ? "single or double"
                       : precision_names[g_bit_nth_lsf(ceiling->precisions, -1)],
             format_figure(ceiling->gflops).text);
}

static void draw_point(GString *out, const struct plot *plot, size_t index)
{
    const struct roofline_point *point = &plot->points[index];
    if (!axis_can_show(&plot->frame.y, point->at.gflops))
        return;
    double y = axis_pixel(&plot->frame.y, point->at.gflops), left = INFINITY, right = 0;
    g_autoptr(GString) dots = g_string_new("");
    for (enum roof level = ROOF_COUNT; level--;) {
        double intensity = point->at.intensity[level];
        if (plot->roofs->gbs[level] <= 0 || !axis_can_show(&plot->frame.x, intensity))
            continue;
        double x = axis_pixel(&plot->frame.x, intensity);
        left = fmin(left, x);
        right = fmax(right, x);
        html_add(dots, "<circle class='s%u' cx='%.1f' cy='%.1f' r='%d'><title>", level, x, y,
                 DOT_RADIUS);
        html_add_name(dots, point->name, NAME_WIDTH);
        html_add(dots,
                 "\n%s GFLOP/s at %s flops a byte of %s</title></circle>"
                 "<text class='middle' x='%.1f' y='%.1f'>%zu</text>",
                 format_figure(point->at.gflops).text, format_figure(intensity).text,
                 roof_labels[level], x, y + 4, index + 1);
    }
    if (dots->len)
        g_string_append_printf(out, "<g class='spot'><path d='M%.1f %.1fH%.1f'/>%s</g>\n", left, y,
                               right, dots->str);
}

static void draw_plot(GString *out, struct plot *plot, bool is_wide)
{
    plot->frame.style = is_wide ? "roofline wide" : "roofline narrow";
    plot->frame.width = is_wide ? CHART_WIDE_WIDTH : CHART_WIDTH;
    chart_frame_place_x(&plot->frame);
    chart_frame_place_y(&plot->frame, TOP_MARGIN, is_wide ? WIDE_HEIGHT : NARROW_HEIGHT);
    chart_frame_begin(out, &plot->frame);
    for (enum roof level = 0; level < ROOF_COUNT; level++)
        if (plot->roofs->gbs[level] > 0)
            draw_slope(out, plot, level);
    for (size_t i = 0; i < plot->ceiling_count; i++)
        draw_ceiling(out, plot, &plot->ceilings[i]);
    for (size_t i = plot->count; i--;)
        draw_point(out, plot, i);
    html_add(out, "</svg>\n");
}

static void draw_legend(GString *out, const struct roofs *roofs)
{
    html_add(out, "<div class='legend'>");
    for (enum roof level = 0; level < ROOF_COUNT; level++)
        if (roofs->gbs[level] > 0)
            html_add(out, "<span class='s%u'>%s: %s GB/s</span>", level, roof_labels[level],
                     format_figure(roofs->gbs[level]).text);
    html_add(out, "</div>\n");
}

void roofline_chart_draw(GString *out, const struct roofs *roofs,
                         const struct roofline_point *points, size_t count)
{
    struct plot plot = {.roofs = roofs,
                        .points = points,
                        .count = count,
                        .frame = {.title = "Roofline",
                                  .x_label = "flops a byte (log)",
                                  .y_label = "GFLOP/s",
                                  .x = axis_new(AXIS_DECIMAL),
                                  .y = axis_new(AXIS_DECIMAL)}};
    find_ceilings(&plot);
    fit_axes(&plot);
    draw_plot(out, &plot, true);
    draw_plot(out, &plot, false);
    draw_legend(out, roofs);
}
