/* A sweep's ranges, frontier and shares. */
#include "suite.h"

#include "sweep/shares.h"
#include "sweep/variation.h"

#include <math.h>
#include <string.h>

/* The values between spaces, or the error. */
static char *expand(const char *key, const char *list)
{
    g_autoptr(GError) error = NULL;
    struct variation *variation = variation_new(key, 100, &error);
    bool ok = variation_add_list(variation, list, &error);
    g_ptr_array_add(variation->values, NULL);
    char *text = ok ? g_strjoinv(" ", (char **)variation->values->pdata) : g_strdup(error->message);
    variation_free(variation);
    return text;
}

TEST(sweep_ranges_include_both_ends)
{
    static const char *const rows[][3] = {
        {"l2.size", "512K..8M:x2", "512K 1M 2M 4M 8M"},
        {"l2.size", "1 MB .. 3MiB : +1M", "1M 2M 3M"},
        {"core.rob", "64, 128,2..4", "64 128 2 3 4"},
        {"core.rob", "[10..35:10]", "10 20 30"},
        {"core.rob", "1..4:x1.3", "1 2 3 4"},
        {"clock_ghz", "1..1.3:+0.1", "1 1.1 1.2 1.3"},
        {"l2.replacement", "lru,random", "lru random"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *values = expand(rows[i][0], rows[i][1]);
        assert_string_equal(values, rows[i][2]);
    }
}

TEST(sweep_ranges_that_cannot_be_meant_are_refused)
{
    static const char *const rows[][2] = {
        {"8..2", "backwards"},     {"1..8:x1", "never ends"}, {"0..8:x2", "never ends"},
        {"1..8:+0", "never ends"}, {"1..", "not a range"},    {"1..2:+0.5", "whole step"},
        {"64,,128", "empty"},      {"1,024", "not 1,024"},    {"1..inf", "not a range"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *message = expand("core.rob", rows[i][0]);
        assert_non_null(strstr(message, rows[i][1]));
    }
}

TEST(sweep_frontier_is_what_nothing_beats)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    struct outcome all[12];
    for (int round = 0; round < 200; round++) {
        for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
            all[i] = (struct outcome){.seconds = i ? (double)g_rand_int_range(random, 1, 6) : NAN,
                                      .joules = g_rand_int_range(random, 1, 6)};
        outcomes_rank(all, G_N_ELEMENTS(all));
        assert_false(all[0].is_on_frontier);
        for (const struct outcome *a = all + 1; a < all + G_N_ELEMENTS(all); a++) {
            bool is_beaten = false;
            for (const struct outcome *b = all + 1; b < all + G_N_ELEMENTS(all); b++)
                is_beaten |= b->seconds <= a->seconds && b->joules <= a->joules &&
                             b->seconds + b->joules < a->seconds + a->joules;
            assert_int_equal(a->is_on_frontier, !is_beaten);
            assert_true(a->speedup == all[1].seconds / a->seconds);
        }
    }
}

TEST(sweep_shares_split_an_interaction_evenly)
{
    /* Factor 0 doubles the time. Factors 1 and 2 multiply it by 9, but only together. */
    struct outcome outcomes[9] = {[8] = {.seconds = 90}};
    for (unsigned bits = 0; bits < 8; bits++)
        outcomes[bits].seconds = (bits & 1 ? 2 : 1) * (bits >= 6 ? 9 : 1);
    struct shares shares;
    assert_true(shares_of(outcomes, 3, true, &shares));
    const double wanted[] = {2, 3, 3, 5};
    for (size_t i = 0; i < G_N_ELEMENTS(wanted); i++)
        assert_true(fabs(shares.mean[i] - wanted[i]) < 1e-9);
    assert_true(shares.whole == 90 && shares.first[1] == 1 && shares.last[1] == 9);
    outcomes[5].seconds = NAN;
    assert_false(shares_of(outcomes, 3, true, &shares));
}
