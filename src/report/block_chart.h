/* block_chart.h: a block diagram as inline SVG: rows of blocks, grouped in coloured bands.
 *
 * It is laid out twice, for a wide screen and a narrow one, and the style sheet shows one.
 */
#pragma once

#include "report/format.h"

#include <stdbool.h>

enum { BLOCK_MAX_LINES = 7 };

struct block_line {
    const char *label;
    struct short_text value;
    bool is_guess;  /* drawn faintly, as is a block that has nothing else */
    unsigned units; /* small squares to draw beside the value */
};

enum block_link {
    BLOCK_BESIDE,  /* follows the block before it */
    BLOCK_FED,     /* the same, with an arrow from that block */
    BLOCK_NEW_ROW, /* starts a row */
    BLOCK_FED_ROW, /* starts a row, all of which the row above feeds */
};

struct chart_block {
    const char *band; /* neighbours with the same one share it */
    unsigned colour;  /* the band's, from 0 to 5 */
    enum block_link link;
    const char *name;
    struct block_line lines[BLOCK_MAX_LINES];
    size_t line_count;
};

void block_chart_draw(GString *out, const char *title, const struct chart_block *blocks,
                      size_t count);
