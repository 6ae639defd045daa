/* reading.h: the figure for one of the probe's keys, whether from a finding or a machine file. */
#pragma once

#include "machine/machine.h"
#include "probe/results.h"
#include "report/format.h"

enum reading_kind {
    READING_ABSENT,
    READING_INCONCLUSIVE,
    READING_AT_LEAST,
    READING_ESTIMATE, /* a machine file's, with no measurement or publication behind it */
    READING_FIRM,
};

struct reading {
    enum reading_kind kind;
    double value; /* finite, if there is one */
};

static inline bool reading_has_value(struct reading reading)
{
    return reading.kind >= READING_AT_LEAST;
}

/* `finding` may be NULL. */
struct reading reading_of_finding(const struct finding *finding);

/* In the probe's terms, where those differ from the file's. It is absent if the machine lacks the
 * structure, or sets no limit to it. */
struct reading reading_of_machine(const struct machine *machine, const char *key);

/* Such as "48 KiB", "≥ 64", "?" if inconclusive, or a dash if absent. */
struct short_text reading_text(struct reading reading, enum probe_unit unit);

static inline struct short_text number_text(double value, enum probe_unit unit)
{
    return reading_text((struct reading){READING_FIRM, value}, unit);
}

/* The same, but with "inconclusive" spelt out. */
struct short_text finding_verdict(const struct finding *finding);

/* Whether a claim lies outside the finding's interval, and over a tenth from its value. */
bool finding_disputes_claim(const struct finding *finding);
