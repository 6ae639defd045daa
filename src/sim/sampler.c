/* sampler.c: when each thread is timed, and what its gaps are taken to cost. */
#include "sim/sampler.h"

#include "sim/pipeline_log.h"
#include "sim/state.h"

#include <math.h>

enum {
    DEFAULT_WINDOW = 10000,
    MAX_WINDOWS_PER_PERIOD = 500, /* unless the user sets it */
    UNEVEN_DIVISOR = 4,           /* of an uneven run's period, at most */
    UNEVEN_WINDOWS = 40,          /* below which that does not take it */
    NEAR_STEPS = 80000,
    MIN_LEAD_IN = 2000,
    MAX_LEAD_IN = 20000,
    RUN_RAMP = 500,   /* unless the user sets it, a period is no greater a part of the run so far */
    THREAD_RAMP = 16, /* and it is never a greater part of its thread so far */
    LEAST_GAP = 2,    /* times the timed part; a shorter one is not worth its error */
    POOLED_WINDOWS = 4,
    MAX_WAIT = 4,          /* windows */
    OUTSIDE_WINDOWS = 100, /* in a period of code outside the region, unless the user sets it */
    LINGER_PERIODS = 32    /* for which code outside the region stays timed, in case it returns */
};

uint64_t sampler_window(const struct sampling_options *options)
{
    return options->window   ? options->window
           : options->period ? CLAMP(options->period / 10, SAMPLING_MIN_WINDOW, DEFAULT_WINDOW)
                             : DEFAULT_WINDOW;
}

/* The period that would give a run of so many steps a standard error of 1% on the first machine, if
 * its windows went on differing as they have. */
static double steady_period(const struct sampler *sampler, uint64_t steps)
{
    const struct doubt *doubt = &sampler->doubts[0];
    double error = 0.01 * ratio(doubt->skipped_cycles, (double)sampler->skipped_steps);
    return doubt->variance > 0
               ? (double)steps * error * error * doubt->squared_steps / doubt->variance
               : INFINITY;
}

/* As the root of the run's length, so that a longer run is both faster and more certain. An uneven
 * one gives up some of the speed. */
uint64_t sampler_period(const struct simulation *simulation, uint64_t steps)
{
    const struct sampling_options *options = &simulation->options.sampling;
    if (options->period)
        return options->period;
    const double steps_per_square = 250000, window = (double)sampler_window(options);
    double longest = window * CLAMP(sqrt((double)steps / steps_per_square), 3 * (LEAST_GAP + 1),
                                    MAX_WINDOWS_PER_PERIOD);
    double shortest = fmax(longest / UNEVEN_DIVISOR, UNEVEN_WINDOWS * window);
    return (uint64_t)fmin(longest, fmax(steady_period(&simulation->sampler, steps), shortest));
}

static uint64_t lead_in(const struct sampling_options *options)
{
    return CLAMP(sampler_window(options), MIN_LEAD_IN, MAX_LEAD_IN);
}

static uint64_t timed_steps(const struct sampling_options *options)
{
    return lead_in(options) + sampler_window(options);
}

static uint64_t steps_of(const struct schedule *schedule)
{
    return schedule->end - (uint64_t)schedule->left;
}

static void enter(struct schedule *schedule, enum stage stage, uint64_t steps)
{
    uint64_t now = steps_of(schedule);
    schedule->from = stage > STAGE_FAR ? schedule->from : now;
    schedule->stage = stage;
    schedule->end = now + steps;
    schedule->left = (int64_t)steps;
}

/* The mean length of the entered thread's next gap; 0 if it is too early for one. */
static uint64_t mean_gap(const struct simulation *simulation)
{
    const struct sampling_options *options = &simulation->options.sampling;
    const struct thread *thread = simulation->thread;
    if (simulation->log && pipeline_log_wants(simulation->log, thread->number))
        return 0;
    uint64_t steps = steps_of(&thread->schedule), timed = timed_steps(options);
    uint64_t run = max_u64(steps, region_instructions(simulation));
    uint64_t wanted = sampler_period(simulation, run),
             period = min_u64(wanted, steps / THREAD_RAMP);
    if (!options->period)
        period = min_u64(period, run / RUN_RAMP);
    return period >= min_u64(wanted, (LEAST_GAP + 1) * timed) ? period - timed : 0;
}

static bool is_company(const struct simulation *simulation, const struct thread *other)
{
    return other != simulation->thread && other->accounts[0].cpu && other->is_counted;
}

static unsigned count_running(const struct simulation *simulation)
{
    unsigned count = 1;
    for (unsigned i = 0; i < simulation->threads->len; i++)
        count += is_company(simulation, simulation->threads->pdata[i]);
    return count;
}

/* Threads must be timed together to meet in the caches and buses. So those whose gaps have not got
 * as far as `stage` end theirs with it. */
static void bring_along(struct simulation *simulation, enum stage stage)
{
    for (unsigned i = 0; i < simulation->threads->len; i++) {
        struct thread *other = simulation->threads->pdata[i];
        struct schedule *schedule = &other->schedule;
        if (is_company(simulation, other) && schedule_is_in_gap(schedule) &&
            schedule->stage <= stage) {
            schedule->end = steps_of(schedule);
            schedule->left = 0;
            schedule->stage = stage;
        }
    }
}

static bool others_are_measuring(const struct simulation *simulation)
{
    for (unsigned i = 0; i < simulation->threads->len; i++) {
        const struct thread *other = simulation->threads->pdata[i];
        enum stage stage = other->schedule.stage;
        if (is_company(simulation, other) &&
            (stage == STAGE_WINDOW || (stage == STAGE_LEAD_IN && other->schedule.windows)))
            return true;
    }
    return false;
}

/* If the rates of neighbouring windows differ by chance, half the square of that is their variance.
 * Threads that run together are taken to err together. */
static void add_doubt(struct doubt *doubt, double steps, double change, unsigned threads)
{
    double variance = threads * steps * steps * change * change / 2;
    doubt->variance += variance;
    doubt->squared_steps += steps * steps;
    doubt->squared_variances += variance * variance;
}

static void open_window(struct simulation *simulation, struct thread *thread)
{
    struct schedule *schedule = &thread->schedule;
    uint64_t window = sampler_window(&simulation->options.sampling);
    for (size_t i = 0; i < simulation->count; i++)
        thread->accounts[i].estimate.opened = *account_read(simulation, thread, i);
    schedule->weight = (schedule->skipped + window / 2) / window;
    enter(schedule, STAGE_WINDOW, window);
}

/* In company, a slow thread's gap ends with a fast one's, so a rate from one window would itself
 * decide for how many steps it stood. Several windows are pooled against that. */
static void close_window(struct simulation *simulation, struct thread *thread)
{
    struct schedule *schedule = &thread->schedule;
    uint64_t steps = steps_of(schedule) - schedule->from;
    unsigned threads = count_running(simulation);
    bool renews = ++schedule->pooled_windows >= (threads > 1 ? POOLED_WINDOWS : 1);
    schedule->pooled_steps += steps;
    schedule->held_steps = renews ? schedule->pooled_steps : schedule->held_steps + steps;
    for (size_t i = 0; i < simulation->count; i++) {
        struct estimate *estimate = &thread->accounts[i].estimate;
        const struct core_counts *now = account_read(simulation, thread, i);
        counts_add(&estimate->held, &estimate->opened, now);
        counts_add(&estimate->pooled, &estimate->opened, now);
        if (renews) {
            estimate->held = estimate->pooled;
            estimate->pooled = (struct core_counts){0};
        }
        estimate->rate = (estimate->held.cycles << RATE_SHIFT) / schedule->held_steps;
        double rate = (double)(now->cycles - estimate->opened.cycles) / (double)steps;
        estimate->latest_change = rate - estimate->latest_rate;
        estimate->latest_rate = rate;
        add_doubt(&simulation->sampler.doubts[i], (double)schedule->skipped,
                  estimate->latest_change, threads);
    }
    if (renews)
        schedule->pooled_steps = schedule->pooled_windows = 0;
    schedule->skipped = schedule->weight = 0;
    schedule->windows++;
    simulation->sampler.windows++;
    enter(schedule, STAGE_WAITING, 0);
}

static void open_gap(struct simulation *simulation, struct schedule *schedule)
{
    struct sampler *sampler = &simulation->sampler;
    uint64_t mean = mean_gap(simulation), seed = simulation->options.sampling.seed;
    uint64_t state = random_next(&sampler->random) + random_next(&seed);
    schedule->gap = mean / 2 + random_next(&state) % (mean + 1);
    enter(schedule, STAGE_FAR, schedule->gap - min_u64(schedule->gap, NEAR_STEPS));
}

/* Threads that fight over lines set each other's pace, so no rate holds for them. */
static bool is_contending(const struct thread *thread)
{
    const double least_share = 0.4;
    struct figures held = {.counts = thread->accounts[0].estimate.held};
    return result_cause_share(&held, CAUSE_COHERENCE) >= least_share;
}

static void wait_or_open_gap(struct simulation *simulation, struct schedule *schedule)
{
    const struct sampling_options *options = &simulation->options.sampling;
    uint64_t now = steps_of(schedule);
    if (now - schedule->from < MAX_WAIT * timed_steps(options) &&
        others_are_measuring(simulation)) {
        schedule->end = now + SAMPLING_MIN_WINDOW;
        schedule->left = SAMPLING_MIN_WINDOW;
    } else if (is_contending(simulation->thread)) {
        enter(schedule, STAGE_LEAD_IN, mean_gap(simulation));
    } else {
        open_gap(simulation, schedule);
    }
}

static void close_gap(struct simulation *simulation, struct thread *thread)
{
    struct schedule *schedule = &thread->schedule;
    schedule->skipped = steps_of(schedule) - schedule->from;
    double factor = (double)schedule->skipped / (double)schedule->held_steps;
    simulation->sampler.skipped_steps += schedule->skipped;
    for (size_t i = 0; i < simulation->count; i++) {
        struct estimate *estimate = &thread->accounts[i].estimate;
        account_extend(&thread->accounts[i], &estimate->held, factor, estimate->skipped_cycles);
        simulation->sampler.doubts[i].skipped_cycles += (double)estimate->skipped_cycles;
        simulation->sampler.doubts[i].skipped_lines += factor * (double)estimate->held.transfers;
        estimate->skipped_cycles = 0;
    }
    enter(schedule, STAGE_LEAD_IN, lead_in(&simulation->options.sampling));
}

static void end_stage(struct simulation *simulation, struct thread *thread)
{
    struct schedule *schedule = &thread->schedule;
    enum stage stage = schedule->stage;
    if (schedule_is_in_gap(schedule))
        bring_along(simulation, stage);
    switch (stage) {
    case STAGE_LEAD_IN:
        if (mean_gap(simulation))
            open_window(simulation, thread);
        else
            enter(schedule, STAGE_LEAD_IN, SAMPLING_MIN_WINDOW);
        break;
    case STAGE_WINDOW:
        close_window(simulation, thread);
        break;
    case STAGE_WAITING:
        wait_or_open_gap(simulation, schedule);
        break;
    case STAGE_FAR:
        enter(schedule, STAGE_NEAR, min_u64(schedule->gap, NEAR_STEPS));
        break;
    case STAGE_NEAR:
        close_gap(simulation, thread);
    }
}

void sampler_advance(struct simulation *simulation)
{
    while (simulation->thread->schedule.left <= 0)
        end_stage(simulation, simulation->thread);
}

/* Code outside the region matters only to the clock, and to the state in which the region finds
 * the machine. It has windows of its own for the first. */
static bool skips_outside(const struct simulation *simulation, const struct schedule *schedule)
{
    const struct sampling_options *options = &simulation->options.sampling;
    uint64_t period = options->period ? options->period : OUTSIDE_WINDOWS * sampler_window(options);
    bool is_near_timed =
        !schedule_is_in_gap(schedule) && schedule->absent_steps < LINGER_PERIODS * period;
    return !is_near_timed && simulation->instructions > simulation->options.region.skip &&
           schedule->outside_steps % period >= timed_steps(options);
}

void sampler_take(struct simulation *simulation, uint32_t steps)
{
    struct schedule *schedule = &simulation->thread->schedule;
    if (simulation->thread->is_counted) {
        schedule->is_skipping = schedule_is_in_gap(schedule);
        schedule->left -= steps;
        schedule->absent_steps = 0;
        return;
    }
    schedule->is_skipping = skips_outside(simulation, schedule);
    schedule->outside_steps += steps;
    schedule->absent_steps += steps;
    simulation->sampler.skipped_outside_steps += schedule->is_skipping ? steps : 0;
}

void sampler_see_outside(struct simulation *simulation, uint32_t steps, const uint64_t *cycles)
{
    struct thread *thread = simulation->thread;
    uint64_t measured = thread->schedule.measured_outside_steps += steps;
    bool renews = measured >= sampler_window(&simulation->options.sampling);
    for (size_t i = 0; i < simulation->count; i++) {
        struct estimate *estimate = &thread->accounts[i].estimate;
        estimate->outside_cycles += cycles[i];
        if (renews) {
            estimate->outside_rate = (estimate->outside_cycles << RATE_SHIFT) / measured;
            estimate->outside_cycles = 0;
        }
    }
    if (renews)
        thread->schedule.measured_outside_steps = 0;
}

void sampler_end_thread(struct simulation *simulation, struct thread *thread)
{
    if (schedule_is_in_gap(&thread->schedule))
        close_gap(simulation, thread);
    for (size_t i = 0; i < simulation->count; i++)
        add_doubt(&simulation->sampler.doubts[i], (double)thread->schedule.skipped,
                  thread->accounts[i].estimate.latest_change, 1);
}

void sampler_discard(struct simulation *simulation)
{
    simulation->sampler = (struct sampler){.random = simulation->sampler.random};
    for (unsigned t = 0; t < simulation->threads->len; t++) {
        struct thread *thread = simulation->threads->pdata[t];
        thread->schedule = (struct schedule){0};
        for (size_t i = 0; i < simulation->count; i++)
            thread->accounts[i].estimate = (struct estimate){0};
    }
}
