/* sampler.h: how long a routine takes, in core cycles, on a machine that is doing other things.
 *
 * A sample is short, so that most escape interrupts. A dependent chain is timed before and after
 * it, which gives the clock, and a sentinel says whether an SMT sibling was running. Samples whose
 * chains disagree are dropped, and those with a sibling are used only when no others come in time.
 * On a machine with a steady timer and no noise, samples are fewer and shorter.
 */
#pragma once

#include "cores.h"
#include "results.h"

#include <signal.h>
#include <stdint.h>

/* Generated or compiled. It does its work `rounds` times, which is at least 1. */
typedef void routine(uint64_t rounds, void *first, void *second);

struct trial {
    routine *run;
    void *first, *second;
    double operations; /* in a round; times are given for one of them */
    uint64_t
        warm_rounds; /* run beforehand, untimed, and again after a wait or a move to another CPU */
    uint64_t min_rounds; /* the least in a sample, where rounds differ and must be averaged */
};

/* All NAN if the run was interrupted or no sample could be trusted. */
struct estimate {
    double cycles, low, high;
    double ns;
};

struct sampler {
    double tick_ns, read_ns; /* the timer's step, and the cost of reading it */
    double sample_ns;        /* the length to aim for */
    bool is_quiet;           /* repeats agree, so that one visit to a point is enough */
    double steady_ghz;       /* the clock, if it is quiet */
    double multiply_ratio, multiply_cycles; /* a multiply's time over an add's; and that, rounded */
    uint64_t chain_rounds;
    struct trial sentinel; /* without `run` if the window has not been found */
    double sentinel_limit; /* cycles a round above which a sibling is running */
    bool may_be_shared;    /* even the samples that the sentinel passes seem to have a sibling */
    struct haunts haunts;  /* where it may go when a sibling keeps its core busy */
    double patience_ns;    /* the time left to wait for the core to be alone */
    uint64_t solo_samples, shared_samples;
    uint64_t estimates, shared_estimates; /* all, and those made without any solo sample */
};

struct probe;

/* Set by Ctrl-C. Long loops should look at it. */
extern volatile sig_atomic_t probe_is_interrupted;

double now_ns(void);

/* Studies the timer. Returns why nothing can be timed, or NULL. */
const char *sampler_start(struct sampler *sampler);

/* Moves the thread on to the next of its haunts; false if it has only one. */
bool sampler_move(struct sampler *sampler);

/* The clock just now, from one chain. */
double sampler_ghz(const struct sampler *sampler);

/* One run of the trial's `min_rounds`, unchecked. */
double sampler_round_cycles(const struct sampler *sampler, const struct trial *trial, double ghz);

/* By one run of the sentinel. */
bool sampler_is_alone(const struct sampler *sampler, double ghz);

/* One visit: warms the trial up, then takes a few samples, within a millisecond or so. */
struct estimate sample(struct probe *probe, struct trial trial);

/* Several visits, for a figure that stands alone. */
struct estimate measure(struct probe *probe, struct trial trial);

/* One visit to one point of a curve: sets up a trial or two, and samples them. NAN for none. */
typedef double reading(struct probe *probe, void *context, long x);

/* Visits the points in a scrambled order, several times over, and adds each one's median. */
void sweep(struct probe *probe, reading *read, void *context, const long *xs, size_t count,
           struct curve *curve);

/* The same for whole numbers from `from` to `to`: `per_octave` (1, 2, 4 or 8) evenly spaced in each
 * octave, so that they are round in binary. Points that the curve has already are skipped. */
void sweep_octaves(struct probe *probe, reading *read, void *context, long from, long to,
                   unsigned per_octave, struct curve *curve);
