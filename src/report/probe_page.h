/* probe_page.h: a probe's results as one offline page that reads like a review of the core.
 *
 * Any finding, curve or matrix may be missing or hold any number, and all text stays text.
 */
#pragma once

#include "machine/machine.h"
#include "probe/results.h"

struct labelled_results {
    const char *label; /* if it is a path, only its last part may be shown */
    const struct probe_results *results;
};

struct probe_page_input {
    const struct probe_results *results; /* each kind of core in it gets a part of the page */
    const struct machine *twin;          /* of the first kind; may be NULL */

    /* Shown alongside. */
    const struct machine *const *machines;
    size_t machine_count;
    const struct labelled_results *others;
    size_t other_count;
};

/* The caller frees it with g_free. */
char *probe_page(const struct probe_page_input *input);
