#include "report/sweep_charts.h"

#include "report/chart.h"
#include "report/chart_frame.h"
#include "report/html.h"
#include "report/sweep_table.h"

#include <math.h>

enum {
    MOST_CURVES = 2 * HTML_COLOURS - 1, /* as many as have a look of their own */
    MOST_BARS = 40,
    MOST_NAMED = 12,
    FRONTIER_HEIGHT = 200,
    LOG_X_RATIO = 4,
};

/* Speed-ups */

static int by_x(const void *left, const void *right)
{
    double a = ((const struct chart_point *)left)->x, b = ((const struct chart_point *)right)->x;
    return (a > b) - (a < b);
}

/* How far apart the designs are that differ in only this variation's value. */
static size_t stride_of(const struct study *study, unsigned variation)
{
    size_t stride = 1;
    while (++variation < study->variations->len)
        stride *= ((struct variation *)study->variations->pdata[variation])->values->len;
    return stride;
}

/* The curve through the design `first`. The caller frees its label and points. */
static struct chart_series curve_of(const struct sweep *sweep, const struct outcome *outcomes,
                                    unsigned index, size_t first)
{
    const struct variation *variation = sweep->study->variations->pdata[index];
    struct chart_point *points = g_new(struct chart_point, variation->values->len);
    size_t count = 0;
    for (unsigned i = 0; i < variation->values->len; i++) {
        struct chart_point point = {variation_number(variation, variation->values->pdata[i]),
                                    outcomes[first + i * stride_of(sweep->study, index)].speedup};
        if (!isnan(point.x) && !isnan(point.y))
            points[count++] = point;
    }
    qsort(points, count, sizeof *points, by_x);
    return (struct chart_series){sweep_design_label(sweep, &sweep->designs[first], variation), 0,
                                 points, count};
}

/* Sizes, and whatever grows by ever larger steps. */
static bool suits_log_axis(const struct variation *variation)
{
    double least = INFINITY, most = 0, sum = 0, count = 0;
    for (unsigned i = 0; i < variation->values->len; i++) {
        double number = variation_number(variation, variation->values->pdata[i]);
        least = fmin(least, number);
        most = fmax(most, number);
        sum += isnan(number) ? 0 : number;
        count += !isnan(number);
    }
    return least > 0 && (variation->parameter->unit == UNIT_BYTES ||
                         (most >= LOG_X_RATIO * least && sum / count < 0.48 * (least + most)));
}

static void add_curves(GString *out, const struct sweep *sweep, const struct outcome *outcomes,
                       unsigned index)
{
    const struct variation *variation = sweep->study->variations->pdata[index];
    size_t stride = stride_of(sweep->study, index), values = variation->values->len;
    size_t total = sweep->design_count / values, count = MIN(total, MOST_CURVES);
    struct chart_series curves[MOST_CURVES];
    for (size_t i = 0; i < count; i++) {
        size_t curve = count > 1 ? i * (total - 1) / (count - 1) : 0;
        curves[i] =
            curve_of(sweep, outcomes, index, curve / stride * stride * values + curve % stride);
        curves[i].colour = (unsigned)i;
    }
    g_autofree char *title = g_strconcat("Speed-up against ", variation->key, NULL);
    html_add(out, "<figure><h3>%s</h3>\n", title);
    chart_draw(out, &(struct chart){title, variation->key, "speed-up", suits_log_axis(variation),
                                    .is_y_close = true, .series = curves, .series_count = count});
    if (count < total)
        html_add(out, "<figcaption>%zu of %zu curves, evenly chosen.</figcaption>", count, total);
    html_add(out, "</figure>\n");
    for (size_t i = 0; i < count; i++) {
        g_free((void *)curves[i].label);
        g_free((void *)curves[i].points);
    }
}

static void add_bars(GString *out, const struct sweep *sweep, const struct outcome *outcomes)
{
    double best = 0;
    size_t count = MIN(sweep->design_count, MOST_BARS);
    for (size_t i = 0; i < count; i++)
        best = fmax(best, outcomes[i].speedup);
    html_add(out, "<figure><h3>Speed-up</h3>\n<table class='data bars'><tbody>\n");
    for (size_t i = 0; i < count; i++) {
        g_autofree char *label = sweep_design_label(sweep, &sweep->designs[i], NULL);
        bool has_failed = isnan(outcomes[i].speedup);
        html_add(
            out,
            "<tr><th>%s</th><td class='share' style='width:55%%;--share:%.1f%%'><span>%s</span>"
            "</td></tr>\n",
            label, has_failed ? 0 : 100 * outcomes[i].speedup / best,
            has_failed ? "failed" : format_text("%.2fx", outcomes[i].speedup).text);
    }
    html_add(out, "</tbody></table>");
    if (count < sweep->design_count)
        html_add(out, "<figcaption>The first %zu of %zu.</figcaption>", count, sweep->design_count);
    html_add(out, "</figure>\n");
}

void sweep_chart_speedups(GString *out, const struct sweep *sweep, const struct outcome *outcomes)
{
    size_t before = out->len;
    for (unsigned i = 0; i < sweep->study->variations->len; i++) {
        const struct variation *variation = sweep->study->variations->pdata[i];
        if (variation->values->len > 1 && variation_is_numeric(variation))
            add_curves(out, sweep, outcomes, i);
    }
    if (out->len == before)
        add_bars(out, sweep, outcomes);
}

/* The frontier */

struct scatter {
    const struct sweep *sweep;
    const struct outcome *outcomes;
    double x_unit, y_unit;
    struct chart_frame frame;
    GArray *frontier; /* of design numbers, fastest first */
};

/* The power of 1000 that suits the axis, which goes up to `most`. */
static double choose_unit(double most, const char **prefix)
{
    static const char *const prefixes[] = {"", "m", "µ", "n"};
    size_t i = 0;
    while (i + 1 < G_N_ELEMENTS(prefixes) && most < pow(1000, -(double)i))
        i++;
    *prefix = prefixes[i];
    return pow(1000, -(double)i);
}

static struct chart_point pixel_of(const struct scatter *scatter, size_t design)
{
    const struct outcome *outcome = &scatter->outcomes[design];
    return (struct chart_point){axis_pixel(&scatter->frame.x, outcome->seconds / scatter->x_unit),
                                axis_pixel(&scatter->frame.y, outcome->joules / scatter->y_unit)};
}

static size_t on_frontier(const struct scatter *scatter, size_t rank)
{
    return g_array_index(scatter->frontier, size_t, rank);
}

static int faster_first(const void *left, const void *right, void *data)
{
    const struct outcome *outcomes = data;
    double a = outcomes[*(const size_t *)left].seconds,
           b = outcomes[*(const size_t *)right].seconds;
    return (a > b) - (a < b);
}

static void fit(struct scatter *scatter)
{
    struct chart_frame *frame = &scatter->frame;
    for (size_t i = 0; i < scatter->sweep->design_count; i++) {
        axis_include(&frame->x, scatter->outcomes[i].seconds / scatter->x_unit);
        axis_include(&frame->y, scatter->outcomes[i].joules / scatter->y_unit);
        if (scatter->outcomes[i].is_on_frontier)
            g_array_append_val(scatter->frontier, i);
    }
    g_array_sort_with_data(scatter->frontier, faster_first, (void *)scatter->outcomes);
    axis_finish_close(&frame->x);
    axis_finish_close(&frame->y);
    chart_frame_place_x(frame);
    chart_frame_place_y(frame, CHART_FONT, FRONTIER_HEIGHT);
}

/* Those on the frontier with a `number` above 0 show it. */
static void draw_design(GString *out, const struct scatter *scatter, size_t design, size_t number)
{
    const struct outcome *outcome = &scatter->outcomes[design];
    struct chart_point at = pixel_of(scatter, design);
    g_autofree char *label =
        sweep_design_label(scatter->sweep, &scatter->sweep->designs[design], NULL);
    html_add(
        out,
        "<g class='spot s%d'><circle cx='%.1f' cy='%.1f' r='%d'><title>%s: %.3fx</title></circle>",
        outcome->is_on_frontier ? 0 : HTML_COLOURS - 1, at.x, at.y, number ? 9 : 4, label,
        outcome->speedup);
    if (number)
        html_add(out, "<text class='middle' x='%.1f' y='%.1f'>%zu</text>", at.x, at.y + 4, number);
    html_add(out, "</g>\n");
}

/* The ranks of at most MOST_NAMED, with both ends. */
static size_t named_rank(const struct scatter *scatter, size_t i)
{
    return scatter->frontier->len > MOST_NAMED ? i * (scatter->frontier->len - 1) / (MOST_NAMED - 1)
                                               : i;
}

static void draw_scatter(GString *out, const struct scatter *scatter)
{
    chart_frame_begin(out, &scatter->frame);
    html_add(out, "<g class='series s0'><polyline points='");
    for (size_t rank = 0; rank < scatter->frontier->len; rank++) {
        struct chart_point at = pixel_of(scatter, on_frontier(scatter, rank));
        html_add(out, "%.1f,%.1f ", at.x, at.y);
    }
    html_add(out, "'/></g>\n");
    for (size_t i = 0; i < scatter->sweep->design_count; i++)
        if (!isnan(scatter->outcomes[i].speedup))
            draw_design(out, scatter, i, 0);
    size_t named = MIN(scatter->frontier->len, MOST_NAMED);
    for (size_t i = named; i--;)
        draw_design(out, scatter, on_frontier(scatter, named_rank(scatter, i)), i + 1);
    html_add(out, "</svg>\n<figcaption>");
    for (size_t i = 0; i < named; i++) {
        size_t design = on_frontier(scatter, named_rank(scatter, i));
        g_autofree char *label =
            sweep_design_label(scatter->sweep, &scatter->sweep->designs[design], NULL);
        html_add(out, "<p><b>%zu</b> %s</p>", i + 1, label);
    }
    html_add(
        out,
        "<p>No design beats a blue one in both time and energy. A larger structure costs no more "
        "energy unless the energy keys say so.</p></figcaption>");
}

void sweep_chart_frontier(GString *out, const struct sweep *sweep, const struct outcome *outcomes,
                          bool is_relative)
{
    double longest = 0, costliest = 0;
    for (size_t i = 0; i < sweep->design_count; i++) {
        longest = fmax(longest, outcomes[i].seconds);
        costliest = fmax(costliest, outcomes[i].joules);
    }
    const char *time_prefix, *energy_prefix;
    double x_unit = choose_unit(longest, &time_prefix),
           y_unit = choose_unit(costliest, &energy_prefix);
    struct short_text time = format_text("time (%ss)", time_prefix),
                      energy = format_text("estimated energy (%sJ)", energy_prefix);
    g_autoptr(GArray) frontier = g_array_new(false, false, sizeof(size_t));
    struct scatter scatter = {sweep,
                              outcomes,
                              is_relative ? 1 : x_unit,
                              is_relative ? 1 : y_unit,
                              {"The time-energy frontier",
                               is_relative ? "relative time" : time.text,
                               is_relative ? "relative energy (estimated)" : energy.text, "chart",
                               axis_new(AXIS_LINEAR), axis_new(AXIS_LINEAR), CHART_WIDTH},
                              frontier};
    fit(&scatter);
    html_add(out, "<figure><h3>%s</h3>\n", scatter.frame.title);
    draw_scatter(out, &scatter);
    html_add(out, "</figure>\n");
}
