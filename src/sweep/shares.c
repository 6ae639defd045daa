#include "sweep/shares.h"

#include <math.h>

static const double negligible = 1e-3;

/* The part of all orders in which a given `before` of the others come first, and the rest after. */
static double weight_of(unsigned before, unsigned factors)
{
    return tgamma(before + 1) * tgamma(factors - before) / tgamma(factors + 1);
}

bool shares_of(const struct outcome *outcomes, unsigned factors, bool has_goal,
               struct shares *shares)
{
    unsigned all = (1U << factors) - 1, end = all + has_goal;
    for (unsigned i = 0; i <= end; i++)
        if (!(outcomes[i].seconds > 0))
            return false;
    for (unsigned factor = 0; factor < factors; factor++) {
        unsigned bit = 1U << factor;
        double sum = 0;
        for (unsigned others = 0; others <= all; others++)
            if (!(others & bit))
                sum += weight_of((unsigned)__builtin_popcount(others), factors) *
                       log(outcomes[others | bit].seconds / outcomes[others].seconds);
        shares->mean[factor] = exp(sum);
        shares->first[factor] = outcomes[bit].seconds / outcomes[0].seconds;
        shares->last[factor] = outcomes[all].seconds / outcomes[all & ~bit].seconds;
    }
    shares->mean[factors] = outcomes[end].seconds / outcomes[all].seconds;
    shares->whole = outcomes[end].seconds / outcomes[0].seconds;
    return true;
}

double shares_fraction(const struct shares *shares, double ratio)
{
    return fabs(log(shares->whole)) < negligible ? NAN : log(ratio) / log(shares->whole);
}
