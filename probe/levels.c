#include "levels.h"

#include <math.h>
#include <stdlib.h>

static double span_of(struct plateau plateau)
{
    return plateau.last / plateau.first;
}

/* A short plateau may be the shoulder of a ramp, as random replacement gives. */
static bool is_new_level(struct plateau before, struct plateau plateau, struct level_rule rule)
{
    if (rule.is_exact)
        return plateau.level > before.level * (span_of(before) >= 2.5 ? 1.08 : 1.3);
    return plateau.level > before.level * 1.7 && before.level < rule.memory_cycles;
}

size_t infer_levels(const struct curve *curve, struct level_rule rule,
                    struct plateau levels[MOST_LEVELS])
{
    struct curve beyond = *curve;
    for (; beyond.count && beyond.points->x <= rule.l1d_bytes; beyond.count--)
        beyond.points++;
    struct plateau found[2 * MOST_LEVELS];
    size_t count = 0, found_count = infer_plateaus(&beyond, rule.is_exact ? 0.07 : 0.15, found,
                                                   sizeof found / sizeof *found);
    for (size_t i = 0; i < found_count && count < MOST_LEVELS; i++) {
        if (!count || is_new_level(levels[count - 1], found[i], rule)) {
            levels[count++] = found[i];
            continue;
        }
        struct plateau *level = &levels[count - 1];
        if (rule.is_exact && span_of(found[i]) > span_of(*level))
            level->level = found[i].level;
        else if (!rule.is_exact && i + 1 < found_count && level->level < rule.memory_cycles)
            continue; /* it is the start of the ramp to the next level */
        level->last = found[i].last;
        level->next = found[i].next;
    }
    return count;
}

size_t infer_hidden_level(const struct curve *dense, const struct curve *sparse,
                          struct plateau levels[3])
{
    struct plateau found[MOST_LEVELS];
    size_t count = infer_plateaus(sparse, 0.1, found, MOST_LEVELS), i = 0;
    while (i < count && found[i].level < 1.7 * levels[0].level)
        i++;
    if (i == count || 1.7 * found[i].level > levels[1].level)
        return 2;
    struct knee end = infer_crossing(dense, levels[0].last, levels[1].first, 1.15 * found[i].level);
    if (end.doubt)
        return 2;
    levels[2] = levels[1];
    levels[1] = (struct plateau){end.last_fast, end.last_fast, end.first_slow, found[i].level};
    return 3;
}

double edge_limit(struct plateau level, struct plateau next, bool is_quiet)
{
    double gap = next.level - level.level;
    if (is_quiet)
        return level.level + fmin(0.5 * gap, fmax(0.015 * gap, 0.08 * level.level));
    return level.level + fmax(0.08 * fmin(gap, 4 * level.level), 0.2 * level.level);
}

/* Where the curve passes `limit`, on a line between the points on either side. */
static double crossing(const struct curve *curve, struct plateau level, struct plateau next,
                       double limit)
{
    struct knee knee = infer_crossing(curve, level.first, 2 * next.first, limit);
    if (knee.doubt)
        return NAN;
    double fast = curve_at(curve, knee.last_fast), slow = curve_at(curve, knee.first_slow);
    double part = slow > fast ? fmin(1, fmax(0, (limit - fast) / (slow - fast))) : 0;
    return knee.last_fast + part * (knee.first_slow - knee.last_fast);
}

/* Random replacement has the gentlest of sharp edges: a quarter more data misses 37% of the time.
 * A level that was too narrow to see would make the gap look too large, so the middle of a gradual
 * edge is sought within five times the level. */
struct cache_edge infer_edge(const struct curve *curve, struct plateau level, struct plateau next,
                             bool is_quiet)
{
    double gap = next.level - level.level;
    struct cache_edge edge = {
        .foot =
            infer_crossing(curve, level.first, 2 * next.first, edge_limit(level, next, is_quiet)),
        .middle = crossing(curve, level, next, level.level + 0.4 * fmin(gap, 4 * level.level)),
        .top = crossing(curve, level, next, level.level + 0.75 * gap),
    };
    edge.doubt = edge.foot.doubt;
    if (!edge.doubt && isnan(edge.middle + edge.top))
        edge.doubt = "the curve is too noisy to place its knee";
    edge.is_sharp =
        !edge.doubt && curve_between(curve, 1.25 * edge.foot.last_fast) > level.level + 0.3 * gap;
    return edge;
}

double infer_first_above(const struct curve *curve, double floor, double limit)
{
    for (size_t i = 0; i < curve->count; i++)
        if (curve->points[i].y > limit)
            return !i || 2 * (curve->points[i - 1].y - floor) < curve->points[i].y - floor
                       ? curve->points[i].x
                       : NAN;
    return NAN;
}

double infer_fall(const struct curve *curve, double floor)
{
    double peak = floor;
    for (size_t i = 0; i < curve->count; i++) {
        double y = curve->points[i].y;
        if (peak > 1.15 * floor && y - floor < 0.25 * (peak - floor))
            return curve->points[i - 1].y - floor > 0.6 * (peak - floor) ? curve->points[i].x : NAN;
        peak = fmax(peak, y);
    }
    return NAN;
}

double curve_between(const struct curve *curve, double x)
{
    size_t next = 0;
    while (next < curve->count && curve->points[next].x < x)
        next++;
    if (!next || next == curve->count)
        return curve->count ? curve->points[next ? next - 1 : 0].y : NAN;
    struct point left = curve->points[next - 1], right = curve->points[next];
    return left.y + (right.y - left.y) * (x - left.x) / (right.x - left.x);
}

static struct distance distance_of(double *times, size_t count)
{
    return (struct distance){quantile(times, count, 0.5), quantile(times, count, 0.05),
                             quantile(times, count, 0.95)};
}

static size_t leading_cluster(const struct matrix *matrix, double limit)
{
    size_t size = 1;
    while (size < matrix->columns && matrix->cells[size] <= limit)
        size++;
    for (size_t i = size; i < matrix->columns; i++)
        if (!(matrix->cells[i] > limit))
            return 0;
    return size;
}

/* The gap is the first of half as much again, with a few pairs on each side, so that no stray pair
 * makes one. */
struct distances infer_distances(const struct matrix *matrix)
{
    double *times = must_resize(NULL, matrix->rows * matrix->columns * sizeof *times);
    size_t count = 0;
    for (size_t i = 0; i < matrix->rows * matrix->columns; i++)
        if (i / matrix->columns < i % matrix->columns && !isnan(matrix->cells[i]))
            times[count++] = matrix->cells[i];
    struct distances distances = {distance_of(times, count), {NAN, NAN, NAN}, 0};
    size_t few = 2 + count / 50;
    for (size_t i = few; i + few <= count && isnan(distances.far.ns); i++)
        if (times[i] > 1.5 * times[i - 1])
            distances = (struct distances){distance_of(times, i), distance_of(times + i, count - i),
                                           leading_cluster(matrix, times[i - 1])};
    free(times);
    return distances;
}
