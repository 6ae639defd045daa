#include "compare/doubts.h"

#include <math.h>

static const struct pairing *pairing_at(const struct comparison *comparison, unsigned index)
{
    return &g_array_index(comparison->pairings, struct pairing, index);
}

/* Why the runs may not have done the same work, or NULL. The caller frees it. */
static char *find_unfinished(const struct comparison *comparison)
{
    const struct saved_run *const *runs = comparison->runs;
    for (enum side side = 0; side < SIDE_COUNT; side++)
        if (runs[side]->signal)
            return g_strdup_printf("the run in %s was ended by signal %d (%s)", runs[side]->name,
                                   runs[side]->signal, g_strsignal(runs[side]->signal));
    if (runs[SIDE_OLD]->exit_status != runs[SIDE_NEW]->exit_status)
        return g_strdup_printf("the program exited with status %d in %s, but %d in %s",
                               runs[SIDE_OLD]->exit_status, runs[SIDE_OLD]->name,
                               runs[SIDE_NEW]->exit_status, runs[SIDE_NEW]->name);
    for (unsigned i = 0; i < comparison->pairings->len; i++) {
        const struct pairing *pairing = pairing_at(comparison, i);
        for (enum side side = 0; side < SIDE_COUNT; side++)
            if (pairing->machines[side]->totals[pairing->metric] == 0)
                return g_strdup_printf("the run in %s counted no %s", runs[side]->name,
                                       measure_names[pairing->metric]);
    }
    return NULL;
}

static void doubt_machines(struct comparison *comparison, const struct pairing *pairing)
{
    const struct saved_machine *before = pairing->machines[SIDE_OLD];
    const struct saved_machine *after = pairing->machines[SIDE_NEW];
    if (!g_str_equal(saved_base_name(before->name), saved_base_name(after->name)))
        comparison_warn(comparison,
                        "the machines differ, %s then %s, so the change is not the program's alone",
                        before->name, after->name);
    else if (islessgreater(before->clock_ghz, after->clock_ghz))
        comparison_warn(comparison,
                        "the machines differ: %s ran at %g GHz, then at %g, so the change is not "
                        "the program's alone",
                        after->name, before->clock_ghz, after->clock_ghz);
    else if (*before->digest && *after->digest && !g_str_equal(before->digest, after->digest))
        comparison_warn(comparison,
                        "the machines differ: %s had other settings, from --set, its file or "
                        "another version of cputwin, so the change is not the program's alone",
                        after->name);
}

static void doubt_sampling(struct comparison *comparison)
{
    bool is_sampled = false, is_uncertain = false;
    for (unsigned i = 0; i < comparison->pairings->len; i++) {
        is_sampled |= pairing_margin(pairing_at(comparison, i), MEASURE_CYCLES) > 0;
        is_uncertain |= pairing_at(comparison, i)->is_uncertain;
    }
    if (is_sampled)
        comparison_warn(comparison, "cycles are estimates from --sample, so causes and functions "
                                    "also move by chance");
    if (is_uncertain)
        comparison_warn(comparison, "sampling cannot tell whether the change is above the limit: "
                                    "lower --sample-period, or leave out --sample");
}

static void doubt_names(struct comparison *comparison, const struct pairing *pairing)
{
    double moved = 0, stripped = 0;
    for (unsigned i = 0; i < pairing->functions->len; i++) {
        const struct move *move = &g_array_index(pairing->functions, struct move, i);
        moved += fabs(move_change(move));
        stripped += move_is_stripped(move) ? fabs(move_change(move)) : 0;
    }
    if (stripped > moved / 10)
        comparison_warn(comparison, "stripped functions are matched by address, which a new build "
                                    "may move; keep the symbols to see which one changed");
}

static char *describe_region(const struct saved_run *run)
{
    const json_t *region = document_field(run->root, "region");
    return region ? json_dumps(region, JSON_SORT_KEYS | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15))
                  : g_strdup("the whole run");
}

static bool has_same_arguments(const json_t *before, const json_t *after)
{
    bool is_same = json_array_size(before) == json_array_size(after);
    for (size_t i = 1; is_same && i < json_array_size(before); i++)
        is_same = json_equal(json_array_get(before, i), json_array_get(after, i));
    return is_same;
}

static double copies_of(const struct saved_run *run)
{
    return fmax(json_number_value(json_object_get(json_object_get(run->root, "copies"), "count")),
                1);
}

static void doubt_runs(struct comparison *comparison)
{
    const struct saved_run *before = comparison->runs[SIDE_OLD],
                           *after = comparison->runs[SIDE_NEW];
    g_autofree char *old_region = describe_region(before), *new_region = describe_region(after);
    if (!g_str_equal(before->isa, after->isa))
        comparison_warn(comparison, "the instruction sets differ, %s then %s", before->isa,
                        after->isa);
    if (!g_str_equal(old_region, new_region))
        comparison_warn(comparison, "the regions differ: %s counted %s, but %s counted %s",
                        before->name, old_region, after->name, new_region);
    if (copies_of(before) != copies_of(after))
        comparison_warn(comparison, "the number of copies differs, %g then %g", copies_of(before),
                        copies_of(after));
    if (!has_same_arguments(before->command, after->command))
        comparison_warn(comparison, "the program's arguments differ, so its work may too");
    if (after->exit_status && after->exit_status == before->exit_status && !after->signal)
        comparison_warn(comparison, "the program exited with status %d in both runs",
                        after->exit_status);
}

static bool has_warning(const struct saved_run *run, const json_t *warning)
{
    for (size_t i = 0; i < json_array_size(run->warnings); i++)
        if (json_equal(json_array_get(run->warnings, i), warning))
            return true;
    return false;
}

static void repeat_warnings(struct comparison *comparison, enum side side)
{
    const struct saved_run *run = comparison->runs[side];
    for (size_t i = 0; i < json_array_size(run->warnings); i++) {
        const json_t *warning = json_array_get(run->warnings, i);
        bool is_in_both = has_warning(comparison->runs[!side], warning);
        if (!is_in_both || side == SIDE_OLD)
            comparison_warn(comparison, "%s: %s", is_in_both ? "both runs" : run->name,
                            json_string_value(warning));
    }
}

bool doubts_raise(struct comparison *comparison, GError **error)
{
    g_autofree char *unfinished = find_unfinished(comparison);
    if (unfinished && !isnan(comparison->limit))
        return fail(error,
                    "%s, so a verdict would mislead; mend that run, or drop --fail-above to see "
                    "the figures",
                    unfinished);
    if (unfinished)
        comparison_warn(comparison, "%s, so the runs may not have done the same work", unfinished);
    for (unsigned i = 0; i < comparison->pairings->len; i++)
        doubt_machines(comparison, pairing_at(comparison, i));
    doubt_runs(comparison);
    doubt_sampling(comparison);
    doubt_names(comparison, pairing_at(comparison, 0));
    for (enum side side = 0; side < SIDE_COUNT; side++)
        repeat_warnings(comparison, side);
    return true;
}
