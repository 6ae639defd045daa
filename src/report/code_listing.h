/* code_listing.h: an annotation as a table whose rows are shaded by their cycles.
 *
 * A long one keeps its hottest rows and their neighbours. Each gap says what it holds, so the
 * shares still sum to the whole.
 */
#pragma once

#include "report/annotation.h"

struct code_listing {
    const GArray *rows; /* of struct annotation_row */
    const char *noun;   /* for a row: "line" or "instruction" */
    uint64_t cycles;    /* of the function */
    unsigned most_rows; /* not counting headings */
};

/* The rows of a table, and the markup of the headings over them. */
void code_listing_add_rows(GString *out, const struct code_listing *listing);
extern const char code_listing_headings[];
