#include "report/chart_frame.h"

#include "report/html.h"

#include <math.h>

enum { RIGHT_MARGIN = 16, BOTTOM_MARGIN = 40 };

void chart_frame_place_x(struct chart_frame *frame)
{
    const struct axis *y = &frame->y;
    double widest = 0;
    for (size_t i = 0; i < y->tick_count; i++)
        widest = fmax(widest, html_text_width(axis_label(y, y->ticks[i]).text, CHART_FONT));
    frame->x.low_pixel = widest + 32;
    frame->x.high_pixel = frame->width - RIGHT_MARGIN;
}

void chart_frame_place_y(struct chart_frame *frame, double top, double height)
{
    frame->y.high_pixel = top;
    frame->y.low_pixel = top + height;
}

static void draw_x_axis(GString *out, const struct chart_frame *frame)
{
    const struct axis *x = &frame->x;
    double bottom = frame->y.low_pixel, free_from = 0;
    for (size_t i = 0; i < x->tick_count; i++) {
        struct short_text label = axis_label(x, x->ticks[i]);
        double at = axis_pixel(x, x->ticks[i]), half = html_text_width(label.text, CHART_FONT) / 2;
        html_add(out, "<path class='grid' d='M%.1f %.1fV%.1f'/>", at, bottom, frame->y.high_pixel);
        if (at - half < free_from || at + half > frame->width)
            continue;
        html_add(out, "<text class='middle' x='%.1f' y='%.1f'>%s</text>", at, bottom + 16,
                 label.text);
        free_from = at + half + 6;
    }
    g_autofree char *label =
        html_fit_text(frame->x_label, CHART_FONT, x->high_pixel - x->low_pixel + RIGHT_MARGIN);
    html_add(out,
             "<path class='axis' d='M%.1f %.1fH%.1f'/>"
             "<text class='middle' x='%.1f' y='%.1f'>%s</text>\n",
             x->low_pixel, bottom, x->high_pixel, (x->low_pixel + x->high_pixel) / 2, bottom + 34,
             label);
}

static void draw_y_axis(GString *out, const struct chart_frame *frame)
{
    const struct axis *y = &frame->y;
    for (size_t i = 0; i < y->tick_count; i++) {
        double at = axis_pixel(y, y->ticks[i]);
        html_add(out,
                 "<path class='grid' d='M%.1f %.1fH%.1f'/>"
                 "<text class='end' x='%.1f' y='%.1f'>%s</text>",
                 frame->x.low_pixel, at, frame->x.high_pixel, frame->x.low_pixel - 6, at + 4,
                 axis_label(y, y->ticks[i]).text);
    }
    double height = y->low_pixel - y->high_pixel;
    g_autofree char *whole =
        g_strconcat(frame->y_label, y->scale == AXIS_LINEAR ? "" : " (log)", NULL);
    g_autofree char *label = html_fit_text(whole, CHART_FONT, height + 2 * BOTTOM_MARGIN);
    html_add(out, "<text class='middle' transform='translate(12 %.1f)rotate(-90)'>%s</text>\n",
             y->low_pixel - height / 2 + 6, label);
}

void chart_frame_begin(GString *out, const struct chart_frame *frame)
{
    html_add(out, "<svg class='%s' role='img' aria-label='%s' viewBox='0 0 %d %.0f'>\n",
             frame->style, frame->title, frame->width, frame->y.low_pixel + BOTTOM_MARGIN);
    draw_y_axis(out, frame);
    draw_x_axis(out, frame);
}
