#include "sampler.h"

#include "base/arith.h"
#include "infer.h"
#include "probe.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

enum {
    CHAIN_LINKS = 256, /* so many that even a narrow core's loop branch is lost among them */
    QUIET_SAMPLE_NS = 2500,
    NOISY_SAMPLE_NS = 15000,
    LONGEST_SAMPLE_NS = 400000, /* longer ones are interrupted too often */
    TICKS_IN_SAMPLE = 100,
    SAMPLES_IN_VISIT = 5,
    TRIES_IN_VISIT = 60,
    VISITS = 5,
    STAY_NS = 1000000, /* on a shared core, before trying another */
    AVERAGED_ROUNDS = 32,
};

#define CLOCK_TOLERANCE 0.015

volatile sig_atomic_t probe_is_interrupted;

double now_ns(void)
{
    static time_t epoch;
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    epoch = epoch ? epoch : time.tv_sec;
    return (double)(time.tv_sec - epoch) * 1e9 + (double)time.tv_nsec;
}

#ifdef __aarch64__
#define CHAIN(arm, x86) ".rept 256; " arm " %0, %0, %1; .endr"
#else
#define CHAIN(arm, x86) ".rept 256; " x86 " %1, %0; .endr"
#endif

/* Both take a register, since some cores fold constants while renaming. */
static void add_chain(uint64_t rounds, void *first, void *second)
{
    while (rounds--)
        __asm__ volatile(CHAIN("add", "add") : "+r"(first) : "r"(second) : "cc");
}

static void multiply_chain(uint64_t rounds, void *first, void *second)
{
    while (rounds--)
        __asm__ volatile(CHAIN("mul", "imul") : "+r"(first) : "r"(second) : "cc");
}

static void divide_chain(uint64_t rounds, void *first, void *second)
{
    (void)second;
    double divisor = 1 + 1e-28 * (double)(uintptr_t)first, value = divisor;
    while (rounds--)
        value = value / divisor / divisor / divisor / divisor;
    volatile double kept = value;
    (void)kept;
}

static double time_ns(const struct sampler *sampler, const struct trial *trial, uint64_t rounds)
{
    double start = now_ns();
    trial->run(rounds, trial->first, trial->second);
    return now_ns() - start - sampler->read_ns;
}

/* The operands are odd and full, so that no multiplier finishes early. */
static double chain_ns(const struct sampler *sampler, routine *chain, uint64_t rounds)
{
    void *operand = (void *)(uintptr_t)HASH_MULTIPLIER;
    return time_ns(sampler, &(struct trial){.run = chain, .first = operand, .second = operand},
                   rounds);
}

double sampler_ghz(const struct sampler *sampler)
{
    return (double)sampler->chain_rounds * CHAIN_LINKS * sampler->multiply_cycles /
           chain_ns(sampler, multiply_chain, sampler->chain_rounds);
}

/* A timer that is slow to read is as good as a coarse one, unless it is steady. */
static void study_timer(struct sampler *sampler)
{
    enum { READS = 40, STEPS = 4, MOST_POLLS = 20000000 };
    double gaps[READS];
    for (size_t i = 0; i < READS; i++) {
        double start = now_ns();
        gaps[i] = now_ns() - start;
    }
    sampler->read_ns = quantile(gaps, READS, 0.5);
    sampler->tick_ns = fmax(1, quantile(gaps, READS, 0.75) - quantile(gaps, READS, 0.25));
    if (quantile(gaps, READS, 0.1) > 0)
        return;
    sampler->tick_ns = INFINITY;
    for (size_t i = 0; i < STEPS; i++) {
        double start = now_ns(), end = start;
        for (long polls = 0; end == start && polls < MOST_POLLS / STEPS; polls++)
            end = now_ns();
        sampler->tick_ns = end > start ? fmin(sampler->tick_ns, end - start) : sampler->tick_ns;
    }
}

static uint64_t rounds_lasting(const struct sampler *sampler, routine *chain, double ns)
{
    uint64_t rounds = 2;
    while (fmin(chain_ns(sampler, chain, rounds), chain_ns(sampler, chain, rounds)) < ns)
        rounds += rounds / 2;
    return rounds;
}

/* Whether nothing disturbs a chain for longer than the kernel's slowest tick: no interrupt, no
 * sibling and no change of clock. */
static bool is_steady(const struct sampler *sampler)
{
    uint64_t rounds = rounds_lasting(sampler, divide_chain, 50000);
    double least = INFINITY, most = 0;
    double stop = now_ns() + 1.1e7;
    for (int i = 0; now_ns() < stop && most - least < 150; i++) {
        double ns = chain_ns(sampler, divide_chain, rounds);
        least = i < 3 ? ns : fmin(least, ns); /* the first few are cold */
        most = i < 3 ? ns : fmax(most, ns);
    }
    return most - least < 150;
}

/* An add takes one cycle. A sibling slows adds more than multiplies, so the best of each counts. */
static double multiply_latency(const struct sampler *sampler)
{
    uint64_t rounds = rounds_lasting(sampler, add_chain, sampler->sample_ns / 2);
    double ratios[400], deadline = now_ns() + 4e8;
    size_t count = 0, wanted = sampler->is_quiet ? 5 : sizeof ratios / sizeof *ratios;
    while (count < wanted && (count < 5 || now_ns() < deadline)) {
        double add = INFINITY, multiply = INFINITY;
        for (int i = 0; i < (sampler->is_quiet ? 1 : 3); i++) {
            add = fmin(add, chain_ns(sampler, add_chain, rounds));
            multiply = fmin(multiply, chain_ns(sampler, multiply_chain, rounds));
        }
        ratios[count++] = multiply / add;
    }
    return quantile(ratios, count, 0.8);
}

const char *sampler_start(struct sampler *sampler)
{
    study_timer(sampler);
    if (sampler->tick_ns * TICKS_IN_SAMPLE > LONGEST_SAMPLE_NS)
        return "the timer is too coarse; it must step at least every 4 microseconds";
    sampler->is_quiet = sampler->tick_ns <= 20 && is_steady(sampler);
    sampler->sample_ns = fmax(sampler->is_quiet ? QUIET_SAMPLE_NS : NOISY_SAMPLE_NS,
                              sampler->tick_ns * TICKS_IN_SAMPLE);
    sampler->multiply_ratio = multiply_latency(sampler);
    sampler->multiply_cycles = fmax(1, round(sampler->multiply_ratio));
    sampler->chain_rounds =
        rounds_lasting(sampler, multiply_chain,
                       fmax(sampler->is_quiet ? 20000 : 3000, sampler->tick_ns * TICKS_IN_SAMPLE));
    sampler->steady_ghz = sampler->is_quiet ? sampler_ghz(sampler) : 0;
    return NULL;
}

/* The first run brings its code back after a trial that displaced it. */
double sampler_round_cycles(const struct sampler *sampler, const struct trial *trial, double ghz)
{
    trial->run(2, trial->first, trial->second);
    return time_ns(sampler, trial, trial->min_rounds) * ghz / (double)trial->min_rounds;
}

bool sampler_is_alone(const struct sampler *sampler, double ghz)
{
    return !sampler->sentinel.run ||
           sampler_round_cycles(sampler, &sampler->sentinel, ghz) < sampler->sentinel_limit;
}

bool sampler_move(struct sampler *sampler)
{
    struct haunts *haunts = &sampler->haunts;
    if (haunts->count < 2)
        return false;
    haunts->current = (haunts->current + 1) % haunts->count;
    return pin_to(haunts->cpus[haunts->current]);
}

/* Polls until the sibling stops, or patience runs out. Another core may be free sooner; and moving
 * onto the CPU of a busy sibling leaves this one idle, until the kernel balances them again. */
static bool wait_until_alone(struct sampler *sampler, double *ghz)
{
    for (double start = now_ns(), arrival = start;;) {
        *ghz = sampler_ghz(sampler);
        if (sampler_is_alone(sampler, *ghz))
            return true;
        if (start - arrival > STAY_NS && sampler_move(sampler))
            arrival = now_ns();
        double now = now_ns();
        sampler->patience_ns -= now - start;
        start = now;
        if (sampler->patience_ns <= 0 || probe_is_interrupted)
            return false;
    }
}

struct samples {
    double cycles[TRIES_IN_VISIT], ns[TRIES_IN_VISIT];
    size_t count;
};

static void samples_add(struct samples *samples, double ns, double ghz)
{
    samples->ns[samples->count] = ns;
    samples->cycles[samples->count++] = ns * ghz;
}

/* Noise mostly adds time, so the figure is from below the middle. */
static struct estimate summarise(struct samples *samples)
{
    return (struct estimate){quantile(samples->cycles, samples->count, 0.35),
                             quantile(samples->cycles, samples->count, 0),
                             quantile(samples->cycles, samples->count, 0.75),
                             quantile(samples->ns, samples->count, 0.35)};
}

/* Grows the rounds until they last about a sample. The first run may be cold, and so too slow. */
static uint64_t choose_rounds(const struct sampler *sampler, const struct trial *trial, double *ns)
{
    uint64_t rounds = max_u64(trial->min_rounds, 1);
    trial->run(max_u64(trial->warm_rounds, 1), trial->first, trial->second);
    for (bool is_warm = trial->warm_rounds; !probe_is_interrupted;) {
        *ns = time_ns(sampler, trial, rounds);
        if (*ns >= 0.7 * sampler->sample_ns && is_warm)
            break;
        is_warm = *ns >= 0.7 * sampler->sample_ns || trial->warm_rounds;
        double growth = sampler->sample_ns / fmax(*ns, sampler->sample_ns / 16);
        rounds = (uint64_t)ceil((double)rounds * fmax(1, growth));
    }
    return rounds;
}

/* The cost of calling the routine and leaving its loop shows at this precision, so one more run,
 * of twice the length, cancels it. That would only add to the scatter of rounds that differ. */
static struct estimate sample_quietly(const struct sampler *sampler, const struct trial *trial,
                                      uint64_t rounds, double ns)
{
    if (ns < 8 * sampler->sample_ns && trial->min_rounds < AVERAGED_ROUNDS) {
        double longer = time_ns(sampler, trial, 2 * rounds);
        ns = fabs(longer - 2 * ns) < 0.1 * ns ? longer - ns : longer / 2;
    }
    ns /= (double)rounds * trial->operations;
    double cycles = ns * sampler->steady_ghz;
    return (struct estimate){cycles, cycles, cycles, ns};
}

struct estimate sample(struct probe *probe, struct trial trial)
{
    struct sampler *sampler = &probe->sampler;
    struct samples solo = {.count = 0}, shared = {.count = 0};
    double ns = 0, before;
    uint64_t rounds = choose_rounds(sampler, &trial, &ns);
    if (sampler->is_quiet && !probe_is_interrupted)
        return sample_quietly(sampler, &trial, rounds, ns);
    size_t wanted = ns > 20 * sampler->sample_ns ? 2 : SAMPLES_IN_VISIT;
    for (size_t tries = 0; tries < TRIES_IN_VISIT && !probe_is_interrupted; tries++) {
        double start = now_ns();
        bool was_alone = wait_until_alone(sampler, &before);
        if (now_ns() - start > 20 * sampler->sample_ns) /* its state may have gone meanwhile */
            trial.run(max_u64(trial.warm_rounds, 1), trial.first, trial.second);
        else if (ns < 2 * sampler->sample_ns)
            trial.run(rounds / 8 + 1, trial.first, trial.second);
        ns = time_ns(sampler, &trial, rounds);
        double after = sampler_ghz(sampler);
        if (fabs(after - before) > CLOCK_TOLERANCE * before)
            continue;
        samples_add(was_alone && sampler_is_alone(sampler, after) ? &solo : &shared,
                    ns / ((double)rounds * trial.operations), (before + after) / 2);
        if (solo.count == wanted || (shared.count >= wanted && sampler->patience_ns <= 0))
            break;
    }
    sampler->solo_samples += solo.count;
    sampler->shared_samples += shared.count;
    sampler->estimates++;
    sampler->shared_estimates += !solo.count;
    if (probe_is_interrupted)
        solo.count = shared.count = 0;
    return summarise(solo.count ? &solo : &shared);
}

static size_t visit_count(const struct probe *probe)
{
    if (probe->sampler.is_quiet)
        return 1;
    return probe->sampler.sample_ns > 4 * NOISY_SAMPLE_NS ? 2 : VISITS;
}

struct estimate measure(struct probe *probe, struct trial trial)
{
    struct samples visits = {.count = 0};
    for (size_t i = 0; i < 2 * visit_count(probe) - 1; i++) {
        struct estimate estimate = sample(probe, trial);
        if (!isnan(estimate.cycles))
            samples_add(&visits, estimate.ns, estimate.cycles / estimate.ns);
    }
    return summarise(&visits);
}

static void scramble(size_t *order, size_t count, uint64_t *seed)
{
    for (size_t i = count; i > 1; i--) {
        size_t other = random_next(seed) % i, kept = order[i - 1];
        order[i - 1] = order[other];
        order[other] = kept;
    }
}

struct visits {
    double ys[VISITS];
    size_t count;
};

/* Three visits that agree are enough. */
static bool is_settled(struct visits *visits)
{
    if (visits->count < 3)
        return false;
    double least = quantile(visits->ys, visits->count, 0);
    return visits->ys[2] - least <= 0.02 * fabs(least);
}

void sweep(struct probe *probe, reading *read, void *context, const long *xs, size_t count,
           struct curve *curve)
{
    size_t *order = must_resize(NULL, count * sizeof *order);
    struct visits *visits = must_resize(NULL, count * sizeof *visits);
    for (size_t i = 0; i < count; i++) {
        order[i] = i;
        visits[i].count = 0;
    }
    for (size_t round = 0; round < visit_count(probe); round++) {
        if (!probe->sampler.is_quiet)
            scramble(order, count, &probe->seed);
        for (size_t i = 0; i < count && !probe_is_interrupted; i++) {
            struct visits *point = &visits[order[i]];
            double y = is_settled(point) ? NAN : read(probe, context, xs[order[i]]);
            if (!isnan(y))
                point->ys[point->count++] = y;
        }
    }
    for (size_t i = 0; i < count; i++)
        if (visits[i].count)
            curve_put(curve, (double)xs[i], quantile(visits[i].ys, visits[i].count, 0.5));
    free(order);
    free(visits);
}

void sweep_octaves(struct probe *probe, reading *read, void *context, long from, long to,
                   unsigned per_octave, struct curve *curve)
{
    long xs[512];
    size_t count = 0;
    for (long x = from; x <= to && count < sizeof xs / sizeof *xs;) {
        if (isnan(curve_at(curve, (double)x)))
            xs[count++] = x;
        long step = (long)max_u64((UINT64_C(1) << floor_log2((uint64_t)x | 1)) / per_octave, 1);
        x += step - x % step;
    }
    sweep(probe, read, context, xs, count, curve);
}
