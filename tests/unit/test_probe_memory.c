/* The probe's reading of the memory hierarchy: on curves recorded in a Skylake-SP guest whose host
 * gave it no huge pages and little of the L3, on the same with more noise, and on modelled caches.
 * Intel documents a 32 KiB 8-way L1D and a 1 MiB L2 of 14 cycles for that core. */
#include "suite.h"

#include "probe/chase.h"
#include "probe/levels.h"
#include "twin/read.h"

#include <math.h>

static const struct level_rule guest_rule = {32 * KIB, false, 150};

static struct probe_results *recording(void)
{
    struct probe_results *results =
        probe_results_read(TESTS_DIRECTORY "/recorded/memory-curves.json", NULL);
    assert_non_null(results);
    return results;
}

static void waver(struct curve *curve, GRand *random, double fraction)
{
    for (size_t i = 0; i < curve->count; i++)
        curve->points[i].y *= 1 + g_rand_double_range(random, -fraction, fraction);
}

static void check_guest_levels(const struct curve *dense, const struct curve *sparse)
{
    struct plateau levels[MOST_LEVELS];
    assert_int_equal(infer_levels(dense, guest_rule, levels), 2);
    assert_int_equal(infer_hidden_level(dense, sparse, levels), 3);
    assert_float_equal(levels[0].level, 14, 0.7);
    assert_in_range(levels[1].level, 50, 75);
    assert_in_range(levels[2].level, 200, 400);
    struct cache_edge edge = infer_edge(dense, levels[0], levels[1], false);
    assert_null(edge.doubt);
    assert_true(edge.foot.last_fast <= MIB && MIB <= edge.top);
    assert_in_range(edge.middle, 0.8 * MIB, 1.2 * MIB);
}

TEST(a_recorded_guest_has_an_l2_a_hidden_l3_and_dram_through_noise)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(21);
    for (int round = 0; round < 40; round++) {
        struct probe_results *results = recording();
        struct curve *dense = curve_get(results, "latency");
        struct curve *sparse = curve_get(results, "latency.sparse");
        if (round) {
            waver(dense, random, 0.04);
            waver(sparse, random, 0.04);
            dense->points[g_rand_int_range(random, 10, 15)].y *= 3;
        }
        check_guest_levels(dense, sparse);
        probe_results_free(results);
    }
}

TEST(recorded_conflicts_give_the_ways_and_the_line_through_noise)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(22);
    for (int round = 0; round < 40; round++) {
        struct probe_results *results = recording();
        for (struct curve *curve = results->curves; curve; curve = curve->next)
            waver(curve, random, round ? 0.1 : 0);
        assert_true(infer_first_above(curve_get(results, "l1d.ways"), 4, 5.6) == 8);
        assert_true(infer_fall(curve_get(results, "line_size"), 4) == 64);
        assert_true(infer_first_above(curve_get(results, "misaligned.load_bytes"), 0.5, 0.68) ==
                    64);
        probe_results_free(results);
    }
}

static struct curve *blank_curve(struct probe_results *results)
{
    return curve_add(results, "made", "Made up", GROUP_MEMORY, "x", "y");
}

TEST(a_flat_or_gradual_curve_names_no_ways_and_no_line)
{
    struct probe_results *results = probe_results_new();
    struct curve *curve = blank_curve(results);
    for (int i = 1; i <= 16; i++)
        curve_put(curve, i, 4.1);
    assert_true(isnan(infer_first_above(curve, 4, 5.6)) && isnan(infer_fall(curve, 4)));
    for (int i = 1; i <= 16; i++)
        curve_put(curve, i, 4 + 0.3 * i);
    assert_true(isnan(infer_first_above(curve, 4, 5.6)));
    for (int i = 1; i <= 16; i++)
        curve_put(curve, i, 12 - 0.5 * i);
    assert_true(isnan(infer_fall(curve, 4)));
    probe_results_free(results);
}

/* A cyclic chase under random replacement hits with a chance h = exp(-(1 - h) * load). */
static double random_miss_fraction(double load)
{
    double hits = 0;
    for (int i = 0; i < 2000; i++)
        hits = exp(-(1 - hits) * load);
    return load > 1 ? 1 - hits : 0;
}

TEST(the_ramp_of_random_replacement_is_a_sharp_edge_and_no_level)
{
    struct probe_results *results = probe_results_new();
    struct curve *curve = blank_curve(results);
    for (long bytes = 40 * KIB; bytes <= 256 * MIB; bytes += (1L << floor_log2(bytes)) / 4)
        curve_put(curve, (double)bytes,
                  21 + 190 * random_miss_fraction((double)bytes / (1.5 * MIB)));
    struct plateau levels[MOST_LEVELS];
    assert_int_equal(infer_levels(curve, (struct level_rule){32 * KIB, true, 125}, levels), 2);
    assert_float_equal(levels[1].level, 211, 2);
    struct cache_edge edge = infer_edge(curve, levels[0], levels[1], true);
    assert_true(edge.is_sharp && edge.foot.last_fast == 1.5 * MIB);
    probe_results_free(results);
}

TEST(a_small_step_is_a_cache_only_where_translation_cannot_explain_it)
{
    struct probe_results *results = probe_results_new();
    struct curve *curve = blank_curve(results);
    for (long bytes = 40 * KIB; bytes <= 256 * MIB; bytes += (1L << floor_log2(bytes)) / 4)
        curve_put(curve, (double)bytes, bytes <= MIB ? 30 : bytes <= 8 * MIB ? 38 : 250);
    struct plateau levels[MOST_LEVELS];
    assert_int_equal(infer_levels(curve, (struct level_rule){32 * KIB, true, 125}, levels), 3);
    assert_int_equal(infer_levels(curve, guest_rule, levels), 2);
    probe_results_free(results);
}

TEST(cores_fall_into_clusters_only_across_a_clear_gap)
{
    enum { CORES = 12 };
    struct probe_results *results = probe_results_new();
    struct matrix *matrix = matrix_add(results, "pairs", "Pairs", GROUP_CHIP, CORES, CORES);
    for (size_t i = 0; i < (size_t)CORES * CORES; i++)
        matrix->cells[i] = (i / CORES / 4 == i % CORES / 4 ? 40 : 200) + (double)(i % 5);
    struct distances distances = infer_distances(matrix);
    assert_float_equal(distances.near.ns, 42, 2);
    assert_float_equal(distances.far.ns, 202, 2);
    assert_int_equal(distances.cluster, 4);
    for (size_t i = 0; i < (size_t)CORES * CORES; i++)
        matrix->cells[i] = i == 7 ? 900 : 90 + (double)(i % 40);
    assert_true(isnan(infer_distances(matrix).far.ns));
    probe_results_free(results);
}

TEST(a_ring_visits_each_node_once_and_seldom_keeps_a_stride)
{
    static _Alignas(NODE_BYTES) char bytes[3000 * NODE_BYTES];
    struct probe probe = {.seed = 5};
    for (size_t count = 1; count <= 3000; count += count / 2 + 1) {
        struct ring ring = ring_over(&probe, bytes, count * NODE_BYTES, NODE_BYTES);
        char *first = ring_close(ring), *at = first;
        size_t steps = 0, repeats = 0;
        long stride = 0;
        do {
            char *next = *(char **)(void *)at;
            repeats += next - at == stride;
            stride = next - at;
            at = next;
        } while (++steps <= count && at != first);
        assert_int_equal(steps, count);
        assert_in_range(repeats, 0, 8 + count / 100);
    }
}
