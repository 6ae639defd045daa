/* annotation.h: a function's source and assembly as rows with costs, for the terminal and the page.
 */
#pragma once

#include "sim/results.h"

struct annotation_row {
    enum { ROW_HEADING, ROW_SOURCE, ROW_INSTRUCTION } kind; /* a heading has only its text */
    char *position;                                         /* a line's number, or an address */
    char *text;                                             /* printable */
    struct costs costs; /* all zeros for a line that did not run */
    uint64_t runs;      /* of its most frequent instruction */
};

/* New arrays of those rows. The source has each line that ran, and those around it, file by file;
 * it is empty without debug information. The assembly has a heading wherever the line changes. */
GArray *annotation_source(const struct function_result *function);
GArray *annotation_assembly(const struct function_result *function);
