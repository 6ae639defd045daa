/* coherence.c: what it costs two cores to share a line. */
#include "chase.h"
#include "cores.h"
#include "levels.h"
#include "memory_stages.h"
#include "team.h"

#define MATRIX_NS 2.5e9 /* pairs that a loaded machine leaves no time for stay blank */

enum {
    QUIET_MOST_CORES = 12,
    NOISY_MOST_CORES = 32,
    BATCHES = 15,
    BALLS = 5, /* lines, since the way to a line's directory depends on its address */
    MOST_DISTANCE = 256,
};

struct rally {
    struct {
        _Alignas(MOST_DISTANCE) atomic_long turn;
    } balls[BALLS];
    size_t batches;
    long returns; /* in a batch */
    double ns[BATCHES];
};

static void wait_for_turn(atomic_long *ball, long turn)
{
    while (atomic_load_explicit(ball, memory_order_acquire) != turn) {
    }
}

/* Each waits for the other's store, and answers it. The first return of a batch is not timed. */
static void play(struct team *team, size_t member)
{
    struct rally *rally = team->context;
    long returns = rally->returns;
    for (size_t batch = 0, batches = rally->batches; batch < batches; batch++) {
        atomic_long *ball = &rally->balls[batch % BALLS].turn;
        long turn = (long)(batch / BALLS) * 2 * (returns + 1) + (long)member;
        double start = 0;
        for (long i = 0; i <= returns; i++, turn += 2) {
            wait_for_turn(ball, turn);
            atomic_store_explicit(ball, turn + 1, memory_order_release);
            start = i == 1 && !member ? now_ns() : start;
        }
        if (!member)
            rally->ns[batch] = (now_ns() - start) / (double)(2 * (returns - 1));
    }
}

/* From one core's store until the other's load sees it. */
static double hand_off_ns(const struct probe *probe, int first, int second)
{
    const struct sampler *sampler = &probe->sampler;
    struct rally rally = {.batches = sampler->is_quiet ? 1 : BATCHES,
                          .returns = sampler->is_quiet ? 60 : lround(sampler->sample_ns / 150)};
    if (!team_run(probe, (int[]){first, second}, 2, play, &rally))
        return NAN;
    return quantile(rally.ns, rally.batches, 0.4);
}

/* The first cores, which show the nearest neighbours, and then the rest evenly. */
static size_t sample_cores(int *cpus, size_t count, size_t most)
{
    size_t dense = most * 3 / 4;
    for (size_t i = dense; count > most && i < most; i++)
        cpus[i] = cpus[dense - 1 + (i + 1 - dense) * (count - dense) / (most - dense)];
    return count < most ? count : most;
}

static struct matrix *map_pairs(struct probe *probe, const int *cpus, size_t count)
{
    struct matrix *matrix =
        matrix_add(probe->results, "core_to_core", "From one core's store to another's load",
                   GROUP_CHIP, count, count);
    matrix->unit = IN_NS;
    text_set(&matrix->row_label, "CPU");
    text_set(&matrix->column_label, "CPU");
    double deadline = now_ns() + MATRIX_NS;
    for (size_t row = 0; row < count; row++) {
        text_set(&matrix->row_names[row], "%d", cpus[row]);
        text_set(&matrix->column_names[row], "%d", cpus[row]);
        for (size_t column = row + 1;
             column < count && now_ns() < deadline && !probe_is_interrupted; column++)
            matrix->cells[row * count + column] = matrix->cells[column * count + row] =
                hand_off_ns(probe, cpus[row], cpus[column]);
    }
    return matrix;
}

/* A hand-off is two transfers: the store takes the line, and the load takes it back. */
static void settle_distance(struct finding *finding, struct distance distance)
{
    finding_measured(finding, distance.ns / 2, distance.low / 2, distance.high / 2);
    if (finding->status == STATUS_MEASURED)
        text_set(&finding->reason, "one transfer; a hand-off takes two, or %.0f ns", distance.ns);
    else
        finding_inconclusive(finding, NO_THREADS);
}

void probe_core_to_core(struct probe *probe)
{
    struct finding *near =
        chip_finding(probe, "coherence.near_ns", "A line from a near core", IN_NS);
    struct finding *far = chip_finding(probe, "coherence.far_ns", "A line from a far core", IN_NS);
    struct finding *cluster = chip_finding(probe, "chip.cluster", "Cores in a cluster", IN_ENTRIES);
    int cpus[MOST_CPUS];
    size_t cores = team_cores(probe, cpus);
    size_t count =
        sample_cores(cpus, cores, probe->sampler.is_quiet ? QUIET_MOST_CORES : NOISY_MOST_CORES);
    const char *doubt = count < 2 ? ONE_CPU : "the cores do not fall into near and far ones";
    finding_inconclusive(near, doubt);
    finding_inconclusive(far, doubt);
    finding_inconclusive(cluster, doubt);
    if (count < 2)
        return;
    struct distances distances = infer_distances(map_pairs(probe, cpus, count));
    settle_distance(near, distances.near);
    if (isnan(distances.far.ns))
        return;
    settle_distance(far, distances.far);
    double size = (double)distances.cluster;
    if (distances.cluster > 1 && (count == cores || distances.cluster < count * 3 / 4))
        finding_measured(cluster, size, size, size);
    else
        finding_inconclusive(cluster, "the near cores are not a run of those that were sampled");
}

struct counters {
    _Alignas(MOST_DISTANCE) atomic_long words[MOST_DISTANCE / sizeof(long) + 1];
    _Alignas(MOST_DISTANCE) int cpus[2];
    size_t distance, batches;
    long adds; /* in a batch */
    double ns[2][BATCHES];
};

static void count_up(struct team *team, size_t member)
{
    struct counters *counters = team->context;
    atomic_long *word = &counters->words[member * counters->distance / sizeof(long)];
    long adds = counters->adds;
    for (size_t batch = 0; batch < counters->batches; batch++) {
        team_meet(team, batch + 1);
        double start = now_ns();
        for (long i = 0; i < adds; i++)
            atomic_fetch_add_explicit(word, 1, memory_order_relaxed);
        counters->ns[member][batch] = (now_ns() - start) / (double)adds;
    }
}

/* Of the slower thread, since one may finish first and leave the line to the other. */
static double read_distance(struct probe *probe, void *context, long distance)
{
    struct counters *counters = context;
    counters->distance = (size_t)distance;
    if (!team_run(probe, counters->cpus, 2, count_up, counters))
        return NAN;
    double ns[BATCHES];
    for (size_t i = 0; i < counters->batches; i++)
        ns[i] = fmax(counters->ns[0][i], counters->ns[1][i]);
    return quantile(ns, counters->batches, 0.5);
}

void probe_false_sharing(struct probe *probe)
{
    struct finding *cost =
        chip_finding(probe, "coherence.false_sharing", "Slowdown from false sharing", IN_RATIO);
    int cpus[MOST_CPUS];
    if (team_cores(probe, cpus) < 2) {
        finding_inconclusive(cost, ONE_CPU);
        return;
    }
    const struct sampler *sampler = &probe->sampler;
    struct counters counters = {.cpus = {cpus[0], cpus[1]},
                                .batches = sampler->is_quiet ? 3 : BATCHES,
                                .adds = sampler->is_quiet ? 300 : lround(sampler->sample_ns / 8)};
    struct curve *curve = curve_add(probe->results, "coherence.false_sharing",
                                    "Two cores add atomically to their own counters", GROUP_CHIP,
                                    "bytes between the counters", "ns for each add");
    curve->log_x = true;
    sweep_octaves(probe, read_distance, &counters, sizeof(long), MOST_DISTANCE, 1, curve);
    double apart = curve_at(curve, MOST_DISTANCE);
    double first = curve_at(curve, sizeof(long)) / apart,
           second = curve_at(curve, 2 * sizeof(long)) / apart;
    finding_measured(cost, (first + second) / 2, fmin(first, second), fmax(first, second));
    finding_shown_by(cost, curve, NAN);
    if (isnan(first + second))
        finding_inconclusive(cost, NO_THREADS);
}
