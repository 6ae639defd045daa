/* review.h: the parts of the probe's page, each of which describes one kind of core. */
#pragma once

#include "report/reading.h"

/* Something shown alongside: either results or a machine. */
struct rival {
    char *label;
    const struct probe_results *results;
    const struct machine *machine;
};

struct review {
    const struct probe_results *results;
    const struct machine *twin; /* may be NULL */
    const char *label;
    unsigned number; /* its place on the page, which keeps its anchors apart */
    const struct rival *rivals;
    size_t rival_count;
};

static inline struct reading rival_reading(const struct rival *rival, const char *key)
{
    return rival->machine ? reading_of_machine(rival->machine, key)
                          : reading_of_finding(finding_get(rival->results, key));
}

/* The class of the style sheet that shows how sure it is. */
static inline const char *reading_style(struct reading reading)
{
    return reading.kind == READING_ESTIMATE ? "guess" : reading_has_value(reading) ? "" : "soft";
}

/* review_headlines.c */
void review_headlines(GString *out, const struct review *review);

/* review_summary.c */
void review_summary(GString *out, const struct review *review);

/* review_diagram.c */
void review_diagram(GString *out, const struct review *review);

/* review_tables.c */
void review_tables(GString *out, const struct review *review, enum probe_group group);

/* review_figures.c */
void review_figures(GString *out, const struct review *review, enum probe_group group);

/* The id of the figure that shows the curve of that name; empty if there is none. */
struct short_text review_curve_anchor(const struct review *review, const char *name);
