#include "report/block_chart.h"

#include "report/html.h"

#include <math.h>

enum {
    FONT = 12,
    LINE_HEIGHT = 18,
    NAME_HEIGHT = 34,
    PADDING = 10,
    BAND_HEAD = 32,
    BAND_GAP = 10,
    ROW_GAP = 16,
    ARROW_GAP = 30,
    UNIT_PITCH = 9,
};

struct canvas {
    const char *class;
    double width, margin, gap, widest_block;
    size_t columns;

    GString *bands, *blocks; /* the bands go behind */
    double y;                /* the foot of the last row */
};

static void draw_line(GString *out, const struct block_line *line, double left, double right,
                      double y)
{
    const char *class = line->is_guess ? "guess" : "strong";
    double label_end = right - html_text_width(line->value.text, FONT + 1) - 4;
    g_autofree char *label = html_fit_text(line->label, FONT - 1, label_end - left);
    html_add(out,
             "<text x='%.1f' y='%.1f'>%s</text><text class='end %s' x='%.1f' y='%.1f'>%s</text>",
             left, y, label, class, right, y, line->value.text);
    double room = label_end - left - html_text_width(label, FONT);
    for (unsigned i = 1; (double)line->units * UNIT_PITCH <= room && i <= line->units; i++)
        html_add(out, "<rect class='unit %s' x='%.1f' y='%.1f' width='7' height='9' rx='1'/>",
                 class, label_end - i * UNIT_PITCH, y - 9);
}

static void draw_block(GString *out, const struct chart_block *block, double x, double y,
                       double width, double height)
{
    bool is_guess = true;
    for (size_t i = 0; i < block->line_count; i++)
        is_guess &= block->lines[i].is_guess;
    html_add(out,
             "<g class='block s%u%s'><rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' rx='6'/>"
             "<text class='name' x='%.1f' y='%.1f'>%s</text>",
             block->colour, is_guess ? " guess" : "", x, y, width, height, x + PADDING, y + 21,
             block->name);
    for (size_t i = 0; i < block->line_count; i++)
        draw_line(out, &block->lines[i], x + PADDING, x + width - PADDING,
                  y + NAME_HEIGHT + 7 + (double)i * LINE_HEIGHT);
    html_add(out, "</g>\n");
}

static void arrow_down(GString *out, double x, double from, double to)
{
    html_add(out, "<path class='arrow' d='M%.1f %.1fV%.1fm-4 -5l4 5l4 -5'/>", x, from, to - 1);
}

/* Draws blocks side by side from `top` down. With `is_fed`, an arrow leads to them. */
static void draw_row(struct canvas *canvas, const struct chart_block *blocks, size_t count,
                     double top, bool is_fed)
{
    size_t lines = 0;
    for (size_t i = 0; i < count; i++)
        lines = MAX(lines, blocks[i].line_count);
    double height = NAME_HEIGHT + (double)lines * LINE_HEIGHT;
    double pitch = fmin((canvas->width - 2 * canvas->margin + canvas->gap) / (double)count,
                        canvas->widest_block + canvas->gap);
    double width = pitch - canvas->gap;
    double left = (canvas->width - pitch * (double)count + canvas->gap) / 2;
    for (size_t i = 0; i < count; i++) {
        double x = left + (double)i * pitch;
        draw_block(canvas->blocks, &blocks[i], x, top, width, height);
        if (i && blocks[i].link == BLOCK_FED)
            html_add(canvas->blocks, "<path class='arrow' d='M%.1f %.1fH%.1fm-5 -4l5 4l-5 4'/>",
                     x - canvas->gap, top + height / 2, x - 1);
    }
    if (is_fed)
        arrow_down(canvas->blocks, canvas->width / 2, canvas->y + 3, top - 2);
    canvas->y = top + height;
}

/* How many of the blocks go on one row. */
static size_t row_length(const struct canvas *canvas, const struct chart_block *blocks,
                         size_t count)
{
    size_t length = 1;
    while (length < MIN(count, canvas->columns) && blocks[length].link < BLOCK_NEW_ROW)
        length++;
    return length;
}

static void draw_band(struct canvas *canvas, const struct chart_block *blocks, size_t count)
{
    bool is_first = canvas->y == 0;
    double top = is_first ? 0 : canvas->y + canvas->margin + BAND_GAP;
    for (size_t i = 0, length; i < count; i += length) {
        length = row_length(canvas, &blocks[i], count - i);
        bool is_fed =
            (i || !is_first) && (blocks[i].link == BLOCK_FED_ROW || blocks[i].link == BLOCK_FED);
        draw_row(canvas, &blocks[i], length,
                 i ? canvas->y + (is_fed ? ARROW_GAP : ROW_GAP) : top + BAND_HEAD, is_fed);
    }
    html_add(canvas->bands,
             "<g class='band s%u'><rect y='%.1f' width='%.0f' height='%.1f' rx='10'/>"
             "<text x='%.1f' y='%.1f'>%s</text></g>\n",
             blocks->colour, top, canvas->width, canvas->y + canvas->margin - top, canvas->margin,
             top + 21, blocks->band);
}

static void draw_layout(GString *out, struct canvas canvas, const char *title,
                        const struct chart_block *blocks, size_t count)
{
    g_autoptr(GString) behind = canvas.bands = g_string_new("");
    g_autoptr(GString) in_front = canvas.blocks = g_string_new("");
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && g_str_equal(blocks[end].band, blocks[start].band))
            end++;
        draw_band(&canvas, &blocks[start], end - start);
    }
    html_add(out, "<svg class='blocks %s' role='img' aria-label='%s' viewBox='0 0 %.0f %.0f'>\n",
             canvas.class, title, canvas.width, canvas.y + canvas.margin);
    g_string_append_printf(out, "%s%s</svg>\n", behind->str, in_front->str);
}

void block_chart_draw(GString *out, const char *title, const struct chart_block *blocks,
                      size_t count)
{
    static const struct canvas layouts[] = {
        {.class = "wide",
         .width = 1000,
         .margin = 16,
         .gap = 26,
         .widest_block = 310,
         .columns = 4},
        {.class = "narrow",
         .width = 440,
         .margin = 8,
         .gap = 14,
         .widest_block = 260,
         .columns = 2},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++)
        draw_layout(out, layouts[i], title, blocks, count);
}
