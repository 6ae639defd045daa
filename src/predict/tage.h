/* tage.h: the TAGE direction predictor (Seznec and Michaud, JILP 2006).
 *
 * The tagged table with the longest matching history predicts; a miss allocates an entry with a
 * longer one. Branches that have only gone one way stay out of the tables. The tables may be
 * divided into banks, of which a branch's address chooses one.
 */
#pragma once

#include "predict/direction.h"

enum tage_confidence {
    TAGE_WEAK,
    TAGE_MIDDLING,
    TAGE_STRONG,
    TAGE_ONE_WAY, /* the branch has never gone the other way */
};

struct tage_verdict {
    bool taken;
    uint8_t confidence; /* enum tage_confidence */
};

/* For a predictor that builds on TAGE: the prediction with its strength. It then learns `taken`. */
struct tage_verdict tage_consult(struct cputwin_predictor *tage, uint64_t pc, bool taken);

/* TAGE with `prefix_bytes` of zeroed room before it, for such a predictor's own state. */
void *tage_new_after(size_t prefix_bytes, const struct machine *machine,
                     const struct history *history);
