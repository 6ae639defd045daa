/* block_chart.h: a block diagram as inline SVG: rows of blocks, grouped in coloured bands.
 *
 * It is laid out twice, for a wide screen and a narrow one, and the style sheet shows one. An arrow
 * is drawn only from a block's left neighbour or from the row just above it.
 */
#pragma once

#include "report/format.h"

#include <stdbool.h>

enum { BLOCK_MAX_LINES = 6, BLOCK_MAX_FEEDERS = 2 };

struct block_line {
    const char *label;
    struct short_text value;
    bool is_guess;  /* drawn faintly, as is a block that has nothing else */
    unsigned units; /* small bars to draw beside the value */
};

struct chart_block {
    const char *band; /* neighbours with the same one share it */
    unsigned colour;  /* the band's, from 0 to 5 */
    bool starts_row;
    const char *name;
    const char *feeders[BLOCK_MAX_FEEDERS]; /* the names of earlier blocks, or NULL */
    struct block_line lines[BLOCK_MAX_LINES];
    size_t line_count;
};

void block_chart_draw(GString *out, const char *title, const struct chart_block *blocks,
                      size_t count);
