#include "report/block_chart.h"

#include "report/html.h"

#include <math.h>

enum {
    FONT = 12,
    LINE_HEIGHT = 18,
    NAME_HEIGHT = 34,
    PADDING = 10,
    BAND_HEAD = 30,
    BAND_GAP = 16,
    ROW_GAP = 28,
    UNIT_PITCH = 7,
    UNITS_INSET = 76, /* from the right of the text, so that the bars line up */
};

struct paper {
    const char *class;
    double width, margin, gap, widest_block;
    size_t columns;
};

struct place {
    double x, y, width, height;
    double lane; /* the height at which arrows from the row above run sideways */
    unsigned row;
    bool starts_band;
};

static bool starts_band(const struct chart_block *blocks, size_t index)
{
    return !index || !g_str_equal(blocks[index].band, blocks[index - 1].band);
}

/* Where the row that starts at `start` ends. */
static size_t row_end(const struct paper *paper, const struct chart_block *blocks, size_t start,
                      size_t count)
{
    size_t end = start + 1;
    while (end < MIN(count, start + paper->columns) && !blocks[end].starts_row &&
           !starts_band(blocks, end))
        end++;
    return end;
}

/* `first` has the row's number and heights. */
static void place_row(const struct paper *paper, const struct chart_block *blocks, size_t count,
                      struct place first, struct place *places)
{
    for (size_t i = 0; i < count; i++)
        first.height = fmax(first.height, NAME_HEIGHT + (double)blocks[i].line_count * LINE_HEIGHT);
    double pitch = fmin((paper->width - 2 * paper->margin + paper->gap) / (double)count,
                        paper->widest_block + paper->gap);
    first.width = pitch - paper->gap;
    first.x = (paper->width - pitch * (double)count + paper->gap) / 2;
    for (size_t i = 0; i < count; i++) {
        places[i] = first;
        first.x += pitch;
        first.starts_band = false;
    }
}

static void place_blocks(const struct paper *paper, const struct chart_block *blocks, size_t count,
                         struct place *places)
{
    double foot = -paper->margin - BAND_GAP;
    unsigned row = 0;
    for (size_t start = 0, end; start < count; start = end, row++) {
        end = row_end(paper, blocks, start, count);
        struct place first = {.y = foot + ROW_GAP, .lane = foot + ROW_GAP * 0.4, .row = row};
        if (starts_band(blocks, start)) {
            first.y = foot + paper->margin + BAND_GAP + BAND_HEAD;
            first.lane = foot + paper->margin + BAND_GAP / 2.0;
            first.starts_band = true;
        }
        place_row(paper, &blocks[start], end - start, first, &places[start]);
        foot = places[start].y + places[start].height;
    }
}

static void draw_band(GString *out, const struct paper *paper, const struct chart_block *block,
                      const struct place *first, const struct place *last)
{
    double top = first->y - BAND_HEAD;
    html_add(out,
             "<g class='band s%u'><rect y='%.1f' width='%.0f' height='%.1f' rx='10'/>"
             "<text x='%.1f' y='%.1f'>%s</text></g>\n",
             block->colour, top, paper->width, last->y + last->height + paper->margin - top,
             paper->margin, top + 20, block->band);
}

static void draw_line(GString *out, const struct block_line *line, double left, double right,
                      double y)
{
    double label_end = right - html_text_width(line->value.text, FONT) - 4;
    g_autofree char *label = html_fit_text(line->label, FONT - 1, label_end - left);
    html_add(out,
             "<text x='%.1f' y='%.1f'>%s</text><text class='end %s' x='%.1f' y='%.1f'>%s</text>",
             left, y, label, line->is_guess ? "guess" : "strong", right, y, line->value.text);
    double units_end = fmin(label_end, right - UNITS_INSET);
    double room = units_end - left - html_text_width(label, FONT - 1);
    for (unsigned i = 1; (double)line->units * UNIT_PITCH <= room && i <= line->units; i++)
        html_add(out, "<rect class='unit%s' x='%.1f' y='%.1f' width='5' height='10' rx='1'/>",
                 line->is_guess ? " guess" : "", units_end - i * UNIT_PITCH, y - 9);
}

static void draw_block(GString *out, const struct chart_block *block, const struct place *at)
{
    bool is_guess = true;
    for (size_t i = 0; i < block->line_count; i++)
        is_guess &= block->lines[i].is_guess;
    html_add(out,
             "<g class='block s%u%s'>"
             "<rect class='frame' x='%.1f' y='%.1f' width='%.1f' height='%.1f' rx='6'/>"
             "<text class='name' x='%.1f' y='%.1f'>%s</text>",
             block->colour, is_guess ? " guess" : "", at->x, at->y, at->width, at->height,
             at->x + PADDING, at->y + 21, block->name);
    for (size_t i = 0; i < block->line_count; i++)
        draw_line(out, &block->lines[i], at->x + PADDING, at->x + at->width - PADDING,
                  at->y + NAME_HEIGHT + 7 + (double)i * LINE_HEIGHT);
    html_add(out, "</g>\n");
}

static void draw_arrow(GString *out, const struct place *from, const struct place *to)
{
    if (from->row == to->row && from + 1 == to)
        html_add(out, "<path class='arrow' d='M%.1f %.1fH%.1fm-5 -4l5 4l-5 4'/>\n",
                 from->x + from->width, to->y + to->height / 2, to->x - 1);
    else if (from->row + 1 == to->row)
        html_add(out, "<path class='arrow' d='M%.1f %.1fV%.1fH%.1fV%.1fm-4 -5l4 5l4 -5'/>\n",
                 from->x + from->width / 2, from->y + from->height, to->lane, to->x + to->width / 2,
                 to->y - 1);
}

static void draw_on(GString *out, const struct paper *paper, const char *title,
                    const struct chart_block *blocks, size_t count)
{
    g_autofree struct place *places = g_new0(struct place, count);
    place_blocks(paper, blocks, count, places);
    html_add(out, "<svg class='blocks %s' role='img' aria-label='%s' viewBox='0 0 %.0f %.0f'>\n",
             paper->class, title, paper->width,
             places[count - 1].y + places[count - 1].height + paper->margin);
    for (size_t start = 0, end = 1; start < count; start = end++) {
        while (end < count && !places[end].starts_band)
            end++;
        draw_band(out, paper, &blocks[start], &places[start], &places[end - 1]);
    }
    for (size_t i = 0; i < count; i++) {
        draw_block(out, &blocks[i], &places[i]);
        for (size_t from = 0; from < i; from++)
            for (size_t n = 0; n < BLOCK_MAX_FEEDERS; n++)
                if (g_strcmp0(blocks[i].feeders[n], blocks[from].name) == 0)
                    draw_arrow(out, &places[from], &places[i]);
    }
    html_add(out, "</svg>\n");
}

void block_chart_draw(GString *out, const char *title, const struct chart_block *blocks,
                      size_t count)
{
    static const struct paper papers[] = {
        {"wide", .width = 1000, .margin = 16, .gap = 26, .widest_block = 310, .columns = 4},
        {"narrow", .width = 440, .margin = 8, .gap = 14, .widest_block = 260, .columns = 2},
    };
    for (size_t i = 0; count && i < G_N_ELEMENTS(papers); i++)
        draw_on(out, &papers[i], title, blocks, count);
}
