#include "sibling.h"

#include "code.h"
#include "infer.h"

#include <math.h>
#include <stdlib.h>

enum { ROOTS = 14, GAP_COUNT = 28, MOST_NOPS = 2048, ROUTINE_BYTES = 8 * MOST_NOPS + 2048 };

/* Sentinels outlive the ring of code, so they have memory of their own. */
static struct arena home;
static struct trial gaps[GAP_COUNT];
static double best_cycles[GAP_COUNT];
static size_t widest_gap; /* that has been seen to overlap */

/* From 16 to 1792, in four steps an octave. */
static long gap_nops(size_t index)
{
    return (long)(4 + index % 4) << (2 + index / 4);
}

/* A root of a number just under 1 stays there, and so never finishes early. */
static struct trial write_gap(size_t index, const struct sampler *sampler)
{
    static double operand = 0.7;
    struct code code = code_begin_at((uint8_t *)home.bytes + index * ROUTINE_BYTES);
    for (int chain = 0; chain < 2; chain++)
        emit_with(&code, OP_LOAD_DOUBLE, chain, R_FIRST, 0);
    const uint8_t *top = code_top(&code);
    for (int chain = 0; chain < 2; chain++) {
        for (int i = 0; i < ROOTS; i++)
            emit(&code, OP_FP_SQRT64, chain, chain, 0);
        for (long i = 0; i < gap_nops(index); i++)
            emit(&code, OP_NOP, 0, 0, 0);
    }
    code_loop(&code, top);
    return (struct trial){code_end(&code), &operand, .operations = 1,
                          .min_rounds = 12 + (uint64_t)(sampler->tick_ns / 4)};
}

/* A clock that seemed slow would flatter the sample, so the faster of two counts. */
static double gap_cycles(const struct sampler *sampler, size_t index)
{
    const struct trial *trial = &gaps[index];
    double ghz = sampler_ghz(sampler);
    trial->run(2, trial->first, NULL);
    double start = now_ns();
    trial->run(trial->min_rounds, trial->first, NULL);
    double ns = now_ns() - start - sampler->read_ns;
    return ns * fmax(ghz, sampler_ghz(sampler)) / (double)trial->min_rounds;
}

static void observe(const struct sampler *sampler, size_t first, size_t end, double ns)
{
    for (double stop = now_ns() + ns; now_ns() < stop && !probe_is_interrupted;)
        for (size_t i = first; i < end && i < GAP_COUNT; i++)
            best_cycles[i] =
                fmin(best_cycles[i], fmax(gap_cycles(sampler, i), gap_cycles(sampler, i)));
}

/* The best times show the window at its largest. Returns whether that has grown by half. */
static bool choose_sentinel(struct sampler *sampler)
{
    struct curve curve = {0};
    for (size_t i = 0; i < GAP_COUNT; i++)
        curve_put(&curve, (double)gap_nops(i), best_cycles[i]);
    struct knee knee = infer_step(&curve, (struct step_rule){0, 0, 1.5, 0.3});
    free(curve.points);
    size_t widest = 0, chosen = 0;
    for (size_t i = 0; i < GAP_COUNT && !knee.doubt; i++) {
        widest = (double)gap_nops(i) <= knee.last_fast ? i : widest;
        chosen = (double)gap_nops(i) <= 0.9 * knee.last_fast ? i : chosen;
    }
    if (!widest)
        return false;
    sampler->sentinel = gaps[chosen];
    sampler->sentinel_limit = 1.25 * best_cycles[chosen];
    bool has_grown = widest_gap && 2 * gap_nops(widest) >= 3 * gap_nops(widest_gap);
    widest_gap = widest;
    return has_grown;
}

void sibling_watch(struct probe *probe)
{
    widest_gap = 0;
    if (probe->sampler.is_quiet)
        return;
    home = home.bytes ? home : arena_take((size_t)GAP_COUNT * ROUTINE_BYTES, 1, false);
    if (!home.bytes || !code_allow(home))
        return;
    for (size_t i = 0; i < GAP_COUNT; i++) {
        gaps[i] = write_gap(i, &probe->sampler);
        best_cycles[i] = INFINITY;
    }
    observe(&probe->sampler, 0, GAP_COUNT, 8e8);
    choose_sentinel(&probe->sampler);
}

bool sibling_was_hidden(struct probe *probe)
{
    if (!widest_gap)
        return false;
    observe(&probe->sampler, widest_gap - 1, widest_gap + 6, 4e7);
    return choose_sentinel(&probe->sampler);
}

void sibling_report(struct probe *probe)
{
    const struct sampler *sampler = &probe->sampler;
    if (sampler->shared_samples * 10 > sampler->solo_samples)
        probe_warn(probe->results,
                   "an SMT sibling, perhaps another guest's, was often busy; samples taken then "
                   "were set aside, and a finding says so if it had no others");
}
