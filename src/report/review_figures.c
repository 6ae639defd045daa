/* review_figures.c: a group's curves, with their knees, and its matrices. */
#include "report/axis.h"
#include "report/chart.h"
#include "report/heat_map.h"
#include "report/html.h"
#include "report/review.h"

#include <math.h>

struct short_text review_curve_anchor(const struct review *review, const char *name)
{
    unsigned index = 0;
    for (const struct curve *at = review->results->curves; name && at; at = at->next, index++)
        if (g_str_equal(at->name, name))
            return format_text("core%u-curve%u", review->number, index);
    return (struct short_text){""};
}

static void clear_series(void *series)
{
    g_free((void *)((struct chart_series *)series)->points);
}

static void add_series(GArray *all, const struct curve *curve, const char *label, unsigned colour)
{
    struct chart_point *points = g_new(struct chart_point, curve->count);
    for (size_t i = 0; i < curve->count; i++)
        points[i] = (struct chart_point){curve->points[i].x, curve->points[i].y};
    struct chart_series series = {label, colour, points, curve->count};
    g_array_append_val(all, series);
}

/* The curve, then the rivals' of the same name. A rival has one colour throughout. */
static GArray *gather_series(const struct review *review, const struct curve *curve)
{
    GArray *all = g_array_new(false, false, sizeof(struct chart_series));
    g_array_set_clear_func(all, clear_series);
    add_series(all, curve, review->label, 0);
    for (unsigned i = 0; i < review->rival_count; i++) {
        const struct rival *rival = &review->rivals[i];
        const struct curve *other = rival->results ? curve_get(rival->results, curve->name) : NULL;
        if (other && other->count)
            add_series(all, other, rival->label, i + 1);
    }
    return all;
}

static bool is_read_from(const struct finding *finding, const struct curve *curve)
{
    return g_strcmp0(finding->curve, curve->name) == 0;
}

static void clear_mark(void *mark)
{
    g_free((void *)((struct chart_mark *)mark)->value);
}

static GArray *gather_marks(const struct review *review, const struct curve *curve)
{
    GArray *marks = g_array_new(false, false, sizeof(struct chart_mark));
    g_array_set_clear_func(marks, clear_mark);
    for (const struct finding *at = review->results->findings; at; at = at->next) {
        if (!is_read_from(at, curve) || !isfinite(at->knee))
            continue;
        struct chart_mark mark = {at->knee, at->title, g_strdup(finding_verdict(at).text),
                                  !reading_has_value(reading_of_finding(at))};
        g_array_append_val(marks, mark);
    }
    return marks;
}

static void add_caption(GString *out, const struct review *review, const struct curve *curve)
{
    struct axis x = axis_new(curve->log_x ? AXIS_BINARY : AXIS_LINEAR);
    bool is_used = false;
    html_add(out, "<figcaption>");
    for (const struct finding *at = review->results->findings; at; at = at->next) {
        if (!is_read_from(at, curve))
            continue;
        is_used = true;
        html_add(out, "<p>%s: <b>%s</b>", at->title, finding_verdict(at).text);
        if (isfinite(at->knee) && at->knee != at->value)
            html_add(out, " (read at %s)", axis_label(&x, at->knee).text);
        if (at->reason && reading_of_finding(at).kind != READING_FIRM)
            html_add(out, "; %s", at->reason);
        html_add(out, "</p>");
    }
    if (!is_used)
        html_add(out, "<p>No finding is read directly from this curve.</p>");
    html_add(out, "</figcaption>\n");
}

static void add_curve(GString *out, const struct review *review, const struct curve *curve)
{
    g_autoptr(GArray) series = gather_series(review, curve);
    g_autoptr(GArray) marks = gather_marks(review, curve);
    html_add(out, "<figure id='%s' data-curve='%s'><h3>%s</h3>\n",
             review_curve_anchor(review, curve->name).text, curve->name, curve->title);
    chart_draw(out, &(struct chart){.title = curve->title,
                                    .x_label = curve->x_label,
                                    .y_label = curve->y_label,
                                    .log_x = curve->log_x,
                                    .series = (const struct chart_series *)series->data,
                                    .series_count = series->len,
                                    .marks = (const struct chart_mark *)marks->data,
                                    .mark_count = marks->len});
    add_caption(out, review, curve);
    html_add(out, "</figure>\n");
}

static void add_matrix(GString *out, const struct matrix *matrix)
{
    static const char *const units[IN_COUNT] = {
        [IN_BYTES] = "bytes", [IN_CYCLES] = "cycles",       [IN_NS] = "ns",
        [IN_GHZ] = "GHz",     [IN_PER_CYCLE] = "per cycle", [IN_BYTES_PER_CYCLE] = "B/cycle",
        [IN_GBS] = "GB/s",
    };
    struct heat_map map = {.title = matrix->title,
                           .row_label = matrix->row_label,
                           .column_label = matrix->column_label,
                           .unit = units[matrix->unit] ? units[matrix->unit] : "",
                           .rows = matrix->rows,
                           .columns = matrix->columns,
                           .row_names = matrix->row_names,
                           .column_names = matrix->column_names,
                           .cells = matrix->cells};
    html_add(out, "<figure class='%s' data-matrix='%s'><h3>%s</h3>\n",
             heat_map_is_wide(&map) ? "full" : "", matrix->name, matrix->title);
    heat_map_draw(out, &map);
    html_add(out, "</figure>\n");
}

static void end_grid(GString *out, const char *class, GString *figures)
{
    if (figures->len)
        g_string_append_printf(out, "<div class='%s'>\n%s</div>\n", class, figures->str);
    g_string_truncate(figures, 0);
}

void review_figures(GString *out, const struct review *review, enum probe_group group)
{
    g_autoptr(GString) figures = g_string_new("");
    for (const struct curve *curve = review->results->curves; curve; curve = curve->next)
        if (curve->group == group)
            add_curve(figures, review, curve);
    end_grid(out, "figures", figures);
    for (const struct matrix *matrix = review->results->matrices; matrix; matrix = matrix->next)
        if (matrix->group == group)
            add_matrix(figures, matrix);
    end_grid(out, "figures roomy", figures);
}
