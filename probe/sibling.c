#include "sibling.h"

#include "code.h"
#include "infer.h"

#include <math.h>
#include <stdlib.h>

enum { ROOTS = 14, GAP_COUNT = 28, MOST_NOPS = 2048, ROUTINE_BYTES = 8 * MOST_NOPS + 2048 };
enum { KEPT = 3, PACES = 200, PACE_NOPS = 300 };

struct gap {
    struct trial trial;
    double least_cycles[KEPT + 1]; /* the last of those kept is believed */
};

/* Sentinels outlive the ring of code, so they have memory of their own. */
static struct arena home;
static struct gap gaps[GAP_COUNT];
static struct trial pace;
static size_t widest_gap; /* that has been seen to overlap */
static double idle_seconds;

/* From 16 to 1792, in four steps an octave. */
static long gap_nops(size_t index)
{
    return (long)(4 + index % 4) << (2 + index / 4);
}

/* A root of a number just under 1 stays there, and so never finishes early. */
static struct trial write_loop(size_t place, int roots, long nops, const struct sampler *sampler)
{
    static double operand = 0.7;
    struct code code = code_begin_at((uint8_t *)home.bytes + place * ROUTINE_BYTES);
    for (int chain = 0; chain < 2; chain++)
        emit_with(&code, OP_LOAD_DOUBLE, chain, R_FIRST, 0);
    const uint8_t *top = code_top(&code);
    for (int chain = 0; chain < 2; chain++)
        for (long i = 0; i < roots + nops; i++)
            emit(&code, i < roots ? OP_FP_SQRT64 : OP_NOP, chain, chain, 0);
    code_loop(&code, top);
    uint64_t rounds = 12 + (uint64_t)(sampler->tick_ns / 4);
    return (struct trial){code_end(&code), &operand, .min_rounds = roots ? rounds : 12 * rounds};
}

/* NAN if the clock was not the same before and after. */
static double round_cycles(const struct sampler *sampler, const struct trial *trial)
{
    double before = sampler_ghz(sampler), cycles = sampler_round_cycles(sampler, trial, before);
    return fabs(sampler_ghz(sampler) / before - 1) < 0.02 ? cycles : NAN;
}

static void observe(struct sampler *sampler, size_t first, size_t end, double ns)
{
    for (double stop = now_ns() + ns; now_ns() < stop && !probe_is_interrupted;) {
        for (struct gap *gap = gaps + first; gap < gaps + end && gap < gaps + GAP_COUNT; gap++) {
            gap->least_cycles[KEPT] = fmin(INFINITY, round_cycles(sampler, &gap->trial));
            quantile(gap->least_cycles, KEPT + 1, 0);
        }
        sampler_move(sampler);
    }
}

/* The best times show the window at its largest. Returns whether that has grown by half. */
static bool choose_sentinel(struct sampler *sampler)
{
    struct curve curve = {0};
    for (size_t i = 0; i < GAP_COUNT; i++)
        curve_put(&curve, (double)gap_nops(i), gaps[i].least_cycles[KEPT - 1]);
    struct knee knee = infer_step(&curve, (struct step_rule){0, 0, 1.5, 0.4});
    free(curve.points);
    size_t widest = 0, chosen = 0;
    for (size_t i = 0; i < GAP_COUNT && !knee.doubt; i++) {
        widest = (double)gap_nops(i) <= knee.last_fast ? i : widest;
        chosen = (double)gap_nops(i) <= 0.9 * knee.last_fast ? i : chosen;
    }
    if (!widest)
        return false;
    sampler->sentinel = gaps[chosen].trial;
    sampler->sentinel_limit = 1.3 * gaps[chosen].least_cycles[KEPT - 1];
    bool has_grown = widest_gap && 2 * gap_nops(widest) >= 3 * gap_nops(widest_gap);
    widest_gap = widest;
    return has_grown;
}

/* Whether NOPs ran at an uneven rate even while the sentinel saw no sibling. */
static bool pace_wavers(struct sampler *sampler)
{
    double cycles[PACES];
    size_t count = 0;
    for (double stop = now_ns() + 1e8; count < PACES && now_ns() < stop; sampler_move(sampler))
        for (int i = 0; i < 10 && count < PACES; i++) {
            bool was_alone = sampler_is_alone(sampler, sampler_ghz(sampler));
            cycles[count] = round_cycles(sampler, &pace);
            count += was_alone && !isnan(cycles[count]) &&
                     sampler_is_alone(sampler, sampler_ghz(sampler));
        }
    return count >= 20 && quantile(cycles, count, 0.5) > 1.02 * quantile(cycles, count, 0.1);
}

static bool seems_shared(struct probe *probe)
{
    return widest_gap && (cores_idle_seconds(probe->results->cpu) - idle_seconds < 0.03 ||
                          pace_wavers(&probe->sampler));
}

void sibling_watch(struct probe *probe, double patience_ns)
{
    struct sampler *sampler = &probe->sampler;
    widest_gap = 0;
    if (sampler->is_quiet)
        return;
    home = home.bytes ? home : arena_take((GAP_COUNT + 1) * (size_t)ROUTINE_BYTES, 1, false);
    if (!home.bytes || !code_allow(home))
        return;
    for (size_t i = 0; i < GAP_COUNT; i++)
        gaps[i] = (struct gap){write_loop(i, ROOTS, gap_nops(i), sampler),
                               {INFINITY, INFINITY, INFINITY}};
    pace = write_loop(GAP_COUNT, 0, PACE_NOPS, sampler);
    idle_seconds = cores_idle_seconds(probe->results->cpu);
    double stop = now_ns() + patience_ns;
    do {
        observe(sampler, 0, GAP_COUNT, 5e8);
        choose_sentinel(sampler);
        sampler->may_be_shared = seems_shared(probe);
    } while (sampler->may_be_shared && now_ns() < stop && !probe_is_interrupted);
}

bool sibling_was_hidden(struct probe *probe)
{
    struct sampler *sampler = &probe->sampler;
    if (!widest_gap)
        return false;
    observe(sampler, widest_gap - 1, widest_gap + 7, sampler->may_be_shared ? 4e8 : 5e7);
    bool has_grown = choose_sentinel(sampler);
    sampler->may_be_shared = sampler->may_be_shared && !has_grown && seems_shared(probe);
    return has_grown;
}

void sibling_report(struct probe *probe)
{
    const struct sampler *sampler = &probe->sampler;
    if (sampler->may_be_shared)
        probe_warn(probe->results,
                   "an SMT sibling, perhaps another guest's, seems to have been "
                   "busy throughout, so sizes may be halved; try at a quieter time");
    else if (sampler->shared_samples * 10 > sampler->solo_samples)
        probe_warn(probe->results,
                   "an SMT sibling, perhaps another guest's, was often busy; samples taken then "
                   "were set aside, and a finding says so if it had no others");
}
