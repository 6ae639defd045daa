/* shares.h: how much of the difference between two designs each factor makes.
 *
 * Factors interact, so one's effect depends on which others came first. Its Shapley value is the
 * mean over all orders; taken of the logarithm of time, the effects multiply to the whole.
 */
#pragma once

#include "sweep/outcome.h"

enum { SHARES_MAX_FACTORS = 12 };

/* All are ratios of a time with the change to one without. */
struct shares {
    double whole;
    double mean[SHARES_MAX_FACTORS + 1]; /* after the factors comes the rest, if there is a goal */
    double first[SHARES_MAX_FACTORS], last[SHARES_MAX_FACTORS]; /* with no other; with all others */
};

/* Bit i of an outcome's number says whether it has factor i. With `has_goal`, one more follows,
 * which ends the whole. Returns false if any has no time. */
bool shares_of(const struct outcome *outcomes, unsigned factors, bool has_goal,
               struct shares *shares);

/* The fraction of the whole that `ratio` is, in logarithms. NAN if the whole is next to nothing. */
double shares_fraction(const struct shares *shares, double ratio);
