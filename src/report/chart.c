#include "report/chart.h"

#include "report/chart_frame.h"
#include "report/html.h"

#include <math.h>

enum {
    PLOT_HEIGHT = 180,
    BOLD_FONT = 13, /* the size whose widths hold CHART_FONT in bold */
    LANE_HEIGHT = 16,
    MOST_DOTS = 160,
    LOG_Y_RATIO = 30,
};

/* A mark's label. Labels lie in lanes above the plot, so that none covers another or the data. */
struct flag {
    const struct chart_mark *mark;
    char *text;
    double left, right;
    unsigned lane; /* 0 is nearest the plot */
};

struct plot {
    const struct chart *chart;
    struct chart_frame frame;
    GArray *flags;
    size_t shown, hidden; /* points */
};

static bool can_show(const struct plot *plot, struct chart_point point)
{
    return axis_can_show(&plot->frame.x, point.x) && axis_can_show(&plot->frame.y, point.y);
}

static void fit_axes(struct plot *plot)
{
    const struct chart *chart = plot->chart;
    for (size_t s = 0; s < chart->series_count; s++) {
        for (size_t i = 0; i < chart->series[s].count; i++) {
            struct chart_point point = chart->series[s].points[i];
            if (!can_show(plot, point)) {
                plot->hidden++;
                continue;
            }
            plot->shown++;
            axis_include(&plot->frame.x, point.x);
            axis_include(&plot->frame.y, point.y);
        }
    }
    for (size_t i = 0; i < chart->mark_count; i++)
        axis_include(&plot->frame.x, chart->marks[i].x);
    if (!chart->is_steps && plot->frame.y.low > 1e-3 &&
        plot->frame.y.high > LOG_Y_RATIO * plot->frame.y.low)
        plot->frame.y.scale = AXIS_DECIMAL;
    axis_finish(&plot->frame.x, false);
    if (chart->is_y_close && plot->frame.y.scale == AXIS_LINEAR) {
        axis_finish_close(&plot->frame.y);
        return;
    }
    axis_include(&plot->frame.y, 0);
    axis_finish(&plot->frame.y, true);
}

static bool is_in_the_way(const GArray *flags, const struct flag *flag)
{
    for (unsigned i = 0; i < flags->len; i++) {
        const struct flag *other = &g_array_index(flags, struct flag, i);
        if (other->lane == flag->lane && other->left < flag->right + 8 &&
            flag->left < other->right + 8)
            return true;
    }
    return false;
}

static void place_flag(struct plot *plot, const struct chart_mark *mark)
{
    double room = plot->frame.width - html_text_width(mark->value, BOLD_FONT) -
                  html_text_width(": ", BOLD_FONT);
    g_autofree char *name = html_fit_text(mark->name, BOLD_FONT, room);
    struct flag flag = {.mark = mark, .text = g_strdup_printf("%s: %s", name, mark->value)};
    double width = html_text_width(flag.text, BOLD_FONT);
    flag.left =
        fmax(0, fmin(axis_pixel(&plot->frame.x, mark->x) - width / 2, plot->frame.width - width));
    flag.right = flag.left + width;
    while (is_in_the_way(plot->flags, &flag))
        flag.lane++;
    g_array_append_val(plot->flags, flag);
}

static void lay_out(struct plot *plot)
{
    g_array_set_size(plot->flags, 0);
    chart_frame_place_x(&plot->frame);
    for (size_t i = 0; i < plot->chart->mark_count; i++)
        if (axis_can_show(&plot->frame.x, plot->chart->marks[i].x))
            place_flag(plot, &plot->chart->marks[i]);
    unsigned lanes = 1;
    for (unsigned i = 0; i < plot->flags->len; i++)
        lanes = MAX(lanes, g_array_index(plot->flags, struct flag, i).lane + 1);
    chart_frame_place_y(&plot->frame, 8 + lanes * LANE_HEIGHT, PLOT_HEIGHT);
}

static void draw_dots(GString *out, const struct plot *plot, const struct chart_series *series)
{
    for (size_t i = 0; i < series->count; i++) {
        struct chart_point point = series->points[i];
        if (can_show(plot, point))
            html_add(out, "<circle cx='%.1f' cy='%.1f' r='%.1f'><title>%s: %.4g</title></circle>",
                     axis_pixel(&plot->frame.x, point.x), axis_pixel(&plot->frame.y, point.y),
                     series->colour ? 1.5 : 2.2, axis_label(&plot->frame.x, point.x).text, point.y);
    }
}

static void draw_series(GString *out, const struct plot *plot, const struct chart_series *series)
{
    html_add(out, "<g class='series s%u%s'><polyline stroke-dasharray='%s' points='",
             html_colour(series->colour), series->colour ? "" : " first",
             series->colour >= HTML_COLOURS ? "5 3" : "none");
    for (size_t i = 0; i < series->count; i++)
        if (can_show(plot, series->points[i]))
            g_string_append_printf(out, "%.1f,%.1f ",
                                   axis_pixel(&plot->frame.x, series->points[i].x),
                                   axis_pixel(&plot->frame.y, series->points[i].y));
    html_add(out, "'/>");
    if (!plot->chart->is_steps && series->count <= MOST_DOTS)
        draw_dots(out, plot, series);
    html_add(out, "</g>\n");
}

/* The height at which the subject's line passes the pixel `x`, or NAN if it does not. */
static double crossing(const struct plot *plot, double x)
{
    const struct chart_series *series = plot->chart->series;
    struct chart_point before = {NAN, NAN};
    for (size_t i = 0; i < series->count; i++) {
        if (!can_show(plot, series->points[i]))
            continue;
        struct chart_point at = {axis_pixel(&plot->frame.x, series->points[i].x),
                                 axis_pixel(&plot->frame.y, series->points[i].y)};
        if (at.x == x)
            return at.y;
        if (at.x > x)
            return before.y + (at.y - before.y) * (x - before.x) / (at.x - before.x);
        before = at;
    }
    return NAN;
}

static void draw_flag(GString *out, const struct plot *plot, const struct flag *flag)
{
    double x = axis_pixel(&plot->frame.x, flag->mark->x), y = crossing(plot, x);
    double top = plot->frame.y.high_pixel - 4 - flag->lane * LANE_HEIGHT;
    html_add(out, "<g class='mark%s'><path d='M%.1f %.1fV%.1f'/>",
             flag->mark->is_doubtful ? " doubt" : "", x, top, plot->frame.y.low_pixel);
    if (!isnan(y))
        html_add(out, "<circle cx='%.1f' cy='%.1f' r='5'/>", x, y);
    html_add(out, "<text class='middle' x='%.1f' y='%.1f'>%s</text></g>\n",
             (flag->left + flag->right) / 2, top - 4, flag->text);
}

static int higher_lane_first(const void *a, const void *b)
{
    return (int)((const struct flag *)b)->lane - (int)((const struct flag *)a)->lane;
}

static void draw_plot(GString *out, struct plot *plot, const char *style, int width)
{
    plot->frame.style = style;
    plot->frame.width = width;
    lay_out(plot);
    chart_frame_begin(out, &plot->frame);
    for (size_t i = plot->chart->series_count; i--;)
        draw_series(out, plot, &plot->chart->series[i]);
    g_array_sort(plot->flags, higher_lane_first); /* so that no line is drawn over a label */
    for (unsigned i = 0; i < plot->flags->len; i++)
        draw_flag(out, plot, &g_array_index(plot->flags, struct flag, i));
    html_add(out, "</svg>\n");
}

static void draw_legend(GString *out, const struct chart *chart)
{
    html_add(out, "<div class='legend'>");
    for (size_t i = 0; i < chart->series_count; i++)
        html_add(out, "<span class='s%u'>%s%s</span>", html_colour(chart->series[i].colour),
                 chart->series[i].label,
                 chart->series[i].colour >= HTML_COLOURS ? " (dashed)" : "");
    html_add(out, "</div>\n");
}

static void clear_flag(void *flag)
{
    g_free(((struct flag *)flag)->text);
}

void chart_draw(GString *out, const struct chart *chart)
{
    g_autoptr(GArray) flags = g_array_new(false, false, sizeof(struct flag));
    g_array_set_clear_func(flags, clear_flag);
    struct plot plot = {.chart = chart,
                        .frame = {.title = chart->title,
                                  .x_label = chart->x_label,
                                  .y_label = chart->y_label,
                                  .x = axis_new(chart->log_x ? AXIS_BINARY : AXIS_LINEAR),
                                  .y = axis_new(AXIS_LINEAR)},
                        .flags = flags};
    fit_axes(&plot);
    if (!plot.shown) {
        html_add(out, "<p class='note'>There are no points to draw.</p>\n");
        return;
    }
    if (chart->is_wide)
        draw_plot(out, &plot, "chart wide", CHART_WIDE_WIDTH);
    draw_plot(out, &plot, chart->is_wide ? "chart narrow" : "chart", CHART_WIDTH);
    if (chart->series_count > 1)
        draw_legend(out, chart);
    if (plot.hidden)
        html_add(out, "<p class='note'>Points that these axes cannot show: %zu.</p>\n",
                 plot.hidden);
}
