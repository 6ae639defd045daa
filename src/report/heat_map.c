#include "report/heat_map.h"

#include "report/format.h"
#include "report/html.h"

#include <math.h>

enum {
    HALF_WIDTH = 480,
    FULL_WIDTH = 960,
    FONT = 12,
    CELL_FONT = 11,
    NAME_WIDTH = 130,
    LARGEST_CELL = 56,
    KEY_WIDTH = 192,
    KEY_HEIGHT = 50,
    SHADES = 32,
    MOST_TOOLTIPS = 40 * 40,
};

struct layout {
    const struct heat_map *map;
    double least, top, most; /* figures; `top` has the last colour */
    double width, left, above, cell_width, cell_height;
    bool are_names_turned, has_blanks;
};

static bool is_figure(double cell)
{
    return fabs(cell) < 1e300;
}

static int rising(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

/* False if no cell has a figure. */
static bool find_range(struct layout *layout)
{
    g_autoptr(GArray) sorted = g_array_new(false, false, sizeof(double));
    for (size_t i = 0; i < layout->map->rows * layout->map->columns; i++)
        if (is_figure(layout->map->cells[i]))
            g_array_append_val(sorted, layout->map->cells[i]);
    if (!sorted->len)
        return false;
    layout->has_blanks = sorted->len < layout->map->rows * layout->map->columns;
    g_array_sort(sorted, rising);
    layout->least = g_array_index(sorted, double, 0);
    layout->most = g_array_index(sorted, double, sorted->len - 1);
    double usual = g_array_index(sorted, double, sorted->len - 1 - sorted->len / 100);
    bool has_outliers =
        usual > layout->least && layout->most - layout->least > 3 * (usual - layout->least);
    layout->top = has_outliers ? usual : layout->most;
    return true;
}

/* From 0 to SHADES - 1, or -1 for a blank. */
static int shade_of(const struct layout *layout, double cell)
{
    if (!is_figure(cell))
        return -1;
    if (layout->top == layout->least)
        return 0;
    return (int)lround(fmin((cell - layout->least) / (layout->top - layout->least), 1) *
                       (SHADES - 1));
}

/* Lightness falls steadily, so the order survives colour blindness and grey print. */
static struct short_text colour_of(int shade)
{
    static const double stops[][3] = {
        {250, 240, 190}, {150, 210, 170}, {60, 165, 185}, {45, 100, 175}, {60, 40, 125}};
    size_t last = G_N_ELEMENTS(stops) - 1;
    double place = (double)shade / (SHADES - 1) * (double)last;
    size_t stop = MIN((size_t)place, last - 1);
    unsigned colour = 0;
    for (size_t i = 0; i < 3; i++)
        colour = colour << 8 | (unsigned)(stops[stop][i] + (stops[stop + 1][i] - stops[stop][i]) *
                                                               (place - (double)stop));
    return format_text("#%06x", colour);
}

static struct short_text cell_text(double cell)
{
    if (fabs(cell) < 1)
        return format_text("%g", round(cell * 100) / 100 + 0.0);
    return format_text(fabs(cell) >= 100 && fabs(cell) < 1e6 ? "%.0f" : "%.3g", cell);
}

static double widest(char *const *names, size_t count)
{
    double width = 0;
    for (size_t i = 0; i < count; i++)
        width = fmax(width, html_text_width(names[i], FONT));
    return fmin(width, NAME_WIDTH);
}

bool heat_map_is_wide(const struct heat_map *map)
{
    return map->columns > 64 || (map->columns > 12 && widest(map->row_names, map->rows) > 4 * FONT);
}

static void lay_out(struct layout *layout)
{
    const struct heat_map *map = layout->map;
    layout->width = heat_map_is_wide(map) ? FULL_WIDTH : HALF_WIDTH;
    layout->left = 28 + widest(map->row_names, map->rows);
    double room = layout->width - layout->left - 12;
    layout->cell_width = fmin(room / (double)map->columns, LARGEST_CELL);
    layout->cell_height = fmin(fmin(layout->cell_width, 28), layout->width / (double)map->rows);
    double name_width = widest(map->column_names, map->columns);
    layout->are_names_turned = name_width > fmax(layout->cell_width - 4, 2.5 * FONT);
    layout->above = 26 + (layout->are_names_turned ? name_width : FONT);
}

/* Every how many names one is written, if each takes `needed` pixels and has `given`. */
static size_t name_stride(double needed, double given)
{
    size_t stride = 1;
    while ((double)stride * given < needed)
        stride *= 2;
    return stride;
}

static void draw_rows(GString *out, const struct layout *layout)
{
    const struct heat_map *map = layout->map;
    for (size_t i = 0; i < map->rows; i += name_stride(FONT + 2, layout->cell_height)) {
        g_autofree char *name = html_fit_text(map->row_names[i], FONT, NAME_WIDTH);
        html_add(out, "<text class='end' x='%.1f' y='%.1f'>%s</text>", layout->left - 5,
                 layout->above + ((double)i + 0.5) * layout->cell_height + 4, name);
    }
    double height = (double)map->rows * layout->cell_height;
    g_autofree char *label = html_fit_text(map->row_label, FONT, height + 2 * layout->above);
    html_add(out, "<text class='middle' transform='translate(12 %.1f)rotate(-90)'>%s</text>\n",
             layout->above + height / 2, label);
}

static void draw_columns(GString *out, const struct layout *layout)
{
    const struct heat_map *map = layout->map;
    double needed =
        layout->are_names_turned ? FONT + 2 : widest(map->column_names, map->columns) + 4;
    for (size_t i = 0; i < map->columns; i += name_stride(needed, layout->cell_width)) {
        g_autofree char *name = html_fit_text(map->column_names[i], FONT, NAME_WIDTH);
        double x = layout->left + ((double)i + 0.5) * layout->cell_width, y = layout->above - 5;
        if (layout->are_names_turned)
            html_add(out, "<text transform='translate(%.1f %.1f)rotate(-90)'>%s</text>", x + 4, y,
                     name);
        else
            html_add(out, "<text class='middle' x='%.1f' y='%.1f'>%s</text>", x, y, name);
    }
    g_autofree char *label = html_fit_text(map->column_label, FONT, layout->width - layout->left);
    double middle = fmax((double)map->columns * layout->cell_width, html_text_width(label, FONT));
    html_add(out, "<text class='middle' x='%.1f' y='12'>%s</text>\n", layout->left + middle / 2,
             label);
}

/* One path a shade, with a stroke for each run of cells, keeps a large matrix small. */
static void draw_shade(GString *out, const struct heat_map *map, const int *shades, int shade)
{
    g_autoptr(GString) path = g_string_new("");
    for (size_t row = 0; row < map->rows; row++) {
        const int *line = &shades[row * map->columns];
        for (size_t start = 0, end = 0; start < map->columns; start = MAX(end, start + 1)) {
            size_t pen = end;
            if (line[start] != shade)
                continue;
            for (end = start; end < map->columns && line[end] == shade;)
                end++;
            if (pen)
                g_string_append_printf(path, "m%zu 0h%zu", start - pen, end - start);
            else
                g_string_append_printf(path, "M%zu %zu.5h%zu", start, row, end - start);
        }
    }
    if (path->len)
        g_string_append_printf(out, "<path stroke='%s' d='%s'/>\n", colour_of(shade).text,
                               path->str);
}

static void draw_cells(GString *out, const struct layout *layout)
{
    const struct heat_map *map = layout->map;
    g_autofree int *shades = g_new0(int, map->rows * map->columns);
    for (size_t i = 0; i < map->rows * map->columns; i++)
        shades[i] = shade_of(layout, map->cells[i]);
    html_add(out,
             "<g class='cells' transform='translate(%.1f %.1f)scale(%.5g %.5g)'>"
             "<rect class='blank' width='%zu' height='%zu'/>\n",
             layout->left, layout->above, layout->cell_width, layout->cell_height, map->columns,
             map->rows);
    for (int shade = 0; shade < SHADES; shade++)
        draw_shade(out, map, shades, shade);
    html_add(out, "</g>\n");
}

static void draw_figure(GString *out, const struct layout *layout, size_t row, size_t column)
{
    const struct heat_map *map = layout->map;
    double cell = map->cells[row * map->columns + column];
    if (!is_figure(cell))
        return;
    double x = layout->left + (double)column * layout->cell_width;
    double y = layout->above + (double)row * layout->cell_height;
    struct short_text text = cell_text(cell);
    if (html_text_width(text.text, CELL_FONT) > layout->cell_width - 1 && fabs(cell) >= 1)
        text = cell_text(round(cell));
    if (layout->cell_height >= 2 * CELL_FONT &&
        html_text_width(text.text, CELL_FONT) <= layout->cell_width - 1)
        html_add(out, "<text class='middle on-%s' font-size='%d' x='%.1f' y='%.1f'>%s</text>",
                 shade_of(layout, cell) > SHADES * 0.6 ? "dark" : "light", CELL_FONT,
                 x + layout->cell_width / 2, y + layout->cell_height / 2 + 4, text.text);
    html_add(out,
             "<rect class='hover' x='%.1f' y='%.1f' width='%.1f' height='%.1f'>"
             "<title>%s, %s: %s %s</title></rect>\n",
             x, y, layout->cell_width, layout->cell_height, map->row_names[row],
             map->column_names[column], cell_text(cell).text, map->unit);
}

static void draw_key(GString *out, const struct layout *layout, double y)
{
    double left = layout->left, step = (double)KEY_WIDTH / SHADES;
    html_add(out, "<g class='cells'>");
    for (int shade = 0; shade < SHADES; shade++)
        html_add(out, "<rect x='%.1f' y='%.1f' width='%.1f' height='10' fill='%s'/>",
                 left + shade * step, y, step,
                 colour_of(shade * (layout->top > layout->least)).text);
    html_add(out,
             "</g><text x='%.1f' y='%.1f'>%s</text><text class='end' x='%.1f' y='%.1f'>%s%s</text>"
             "<text x='%.1f' y='%.1f'>%s</text>\n",
             left, y + 24, cell_text(layout->least).text, left + KEY_WIDTH, y + 24,
             layout->top < layout->most ? "≥ " : "", cell_text(layout->top).text,
             left + KEY_WIDTH + 8, y + 9, layout->map->unit);
    if (layout->top < layout->most)
        html_add(out, "<text x='%.1f' y='%.1f'>(at most %s)</text>\n", left + KEY_WIDTH + 8, y + 24,
                 cell_text(layout->most).text);
    if (layout->has_blanks)
        html_add(out,
                 "<rect class='blank' x='%.1f' y='%.1f' width='14' height='10'/>"
                 "<text x='%.1f' y='%.1f'>no figure</text>\n",
                 layout->width - 84, y, layout->width - 64, y + 9);
}

void heat_map_draw(GString *out, const struct heat_map *map)
{
    struct layout layout = {.map = map};
    if (!find_range(&layout)) {
        html_add(out, "<p class='note'>There are no figures to draw.</p>\n");
        return;
    }
    lay_out(&layout);
    double bottom = layout.above + (double)map->rows * layout.cell_height;
    html_add(out,
             "<div class='pan'><svg class='heat-map' role='img' aria-label='%s' viewBox='0 0 %.0f "
             "%.0f'>\n",
             map->title, layout.width, bottom + KEY_HEIGHT);
    draw_rows(out, &layout);
    draw_columns(out, &layout);
    draw_cells(out, &layout);
    for (size_t row = 0; map->rows * map->columns <= MOST_TOOLTIPS && row < map->rows; row++)
        for (size_t column = 0; column < map->columns; column++)
            draw_figure(out, &layout, row, column);
    draw_key(out, &layout, bottom + 16);
    html_add(out, "</svg></div>\n");
}
