/* host.c: the host's roofs, each the best of several short samples.
 *
 * Other work can only slow a sample, so the best is the truest. The samples of one figure are
 * spread over the whole run, so that no passing disturbance spoils them all.
 */
#include "probe/cores.h"
#include "roofline/crew.h"
#include "roofline/roofline.h"

enum { MOST_FIGURES = SCOPE_COUNT * (2 * PRECISION_COUNT + ROOF_COUNT) };

static const double sample_seconds = 0.02;

struct figure {
    struct crew *crew;
    struct job job;
    double *best, second; /* in 10^9 a second */
};

struct survey {
    struct host_plan plan;
    struct roofline *roofline;
    const struct loop_set *loops;
    struct crew crews[SCOPE_COUNT];
    struct figure figures[MOST_FIGURES];
    size_t figure_count;
};

static const struct loop_set *find_loops(const char *name, GError **error)
{
    g_autoptr(GString) names = g_string_new("");
    for (const struct loop_set *loops = loop_sets; loops->name; loops++) {
        if (!loops->is_supported())
            continue;
        if (!name || g_ascii_strcasecmp(name, loops->name) == 0)
            return loops;
        g_string_append_printf(names, names->len ? ", %s" : "%s", loops->name);
    }
    if (names->len)
        (void)fail(error, "this processor has no '%.40s' loops; --vectors takes %s", name,
                   names->str);
    else
        (void)fail(error, "only x86-64 and AArch64 hosts can be measured; give a machine with -m");
    return NULL;
}

static void add_figure(struct survey *survey, enum scope scope, struct job job, double *best)
{
    survey->figures[survey->figure_count++] = (struct figure){&survey->crews[scope], job, best, 0};
}

static void warn_of_level(struct roofline *roofline, enum scope scope, enum roof level)
{
    roofline_warn(roofline, "the %s was not measured on %s: %s", roof_label(level),
                  scope == SCOPE_ONE_CORE ? "one core" : "all cores",
                  level == ROOF_DRAM ? "there is too little free memory to outgrow the caches"
                                     : "a core's share is not twice the caches above it");
}

static void add_figures(struct survey *survey, enum scope scope)
{
    const struct crew *crew = &survey->crews[scope];
    struct roofs *roofs = &survey->roofline->roofs[scope];
    *roofs = (struct roofs){.cores = crew->size, .vector_bits = survey->loops->vector_bits};
    for (enum precision each = 0; each < PRECISION_COUNT; each++)
        add_figure(survey, scope, (struct job){.compute = survey->loops->scalar[each]},
                   &roofs->scalar_gflops[each]);
    for (enum precision each = 0; each < PRECISION_COUNT; each++)
        add_figure(survey, scope, (struct job){.compute = survey->loops->vector[each]},
                   &roofs->vector_gflops[each]);
    for (enum roof level = 0; level < ROOF_COUNT; level++) {
        if (crew_can_read(crew, level)) {
            survey->roofline->working_bytes[scope][level] = crew->members[0].working_bytes[level];
            add_figure(survey, scope, (struct job){.read = survey->loops->read, .level = level},
                       &roofs->gbs[level]);
        } else if (crew->has_level[level]) {
            warn_of_level(survey->roofline, scope, level);
        }
    }
}

static bool take_samples(struct survey *survey, GError **error)
{
    size_t count = survey->plan.samples * survey->figure_count;
    for (size_t i = 0; i < count; i++) {
        struct figure *figure = &survey->figures[i % survey->figure_count];
        double rate;
        survey->plan.on_progress((double)i / (double)count);
        if (!crew_sample(figure->crew, figure->job, sample_seconds, &rate, error))
            return false;
        figure->second = MAX(figure->second, MIN(rate / 1e9, *figure->best));
        *figure->best = MAX(*figure->best, rate / 1e9);
    }
    return true;
}

static void warn_of_doubts(struct survey *survey, const struct crew *all)
{
    size_t unsteady = 0;
    for (size_t i = 0; i < survey->figure_count; i++)
        unsteady += survey->figures[i].second < 0.9 * *survey->figures[i].best;
    if (all->used_seconds < 0.8 * all->offered_seconds)
        roofline_warn(survey->roofline,
                      "other work or a CPU quota left the loops only %.0f%% of their time, so the "
                      "roofs may be too low; measure again when the machine is idle",
                      100 * all->used_seconds / all->offered_seconds);
    else if (unsteady)
        roofline_warn(survey->roofline,
                      "for %zu of %zu figures no second sample came within 10%% of the best, so "
                      "they may be too low; on a shared processor, take more with --samples",
                      unsteady, survey->figure_count);
    if (!all->has_level[ROOF_L2])
        roofline_warn(survey->roofline,
                      "the kernel lists no L2 cache, so only the L1 and DRAM were measured");
}

static void warn_of_scaling(struct roofline *roofline)
{
    const struct roofs *one = &roofline->roofs[SCOPE_ONE_CORE];
    const struct roofs *all = &roofline->roofs[SCOPE_ALL_CORES];
    double gain = all->vector_gflops[PRECISION_DOUBLE] / one->vector_gflops[PRECISION_DOUBLE];
    if (gain < 0.75 * all->cores)
        roofline_warn(roofline,
                      "%u cores did only %.1f times the arithmetic of one: some may be slower, run "
                      "at a lower clock together, or be virtual CPUs on one core",
                      all->cores, gain);
}

static bool measure(struct survey *survey, GError **error)
{
    struct crew *one = &survey->crews[SCOPE_ONE_CORE], *all = &survey->crews[SCOPE_ALL_CORES];
    survey->plan.on_progress(0);
    if (!crew_init(all, MOST_CPUS, error) || (all->size > 1 && !crew_init(one, 1, error)))
        return false;
    g_autofree char *name = cores_name(all->members[0].cpu);
    struct roofline *roofline = survey->roofline = roofline_new(name ? name : "this processor");
    roofline->loops = survey->loops->name;
    if (all->size > 1)
        add_figures(survey, SCOPE_ONE_CORE);
    add_figures(survey, SCOPE_ALL_CORES);
    if (!take_samples(survey, error))
        return false;
    warn_of_doubts(survey, all);
    if (all->size == 1) {
        roofline->roofs[SCOPE_ONE_CORE] = roofline->roofs[SCOPE_ALL_CORES];
        memcpy(roofline->working_bytes[SCOPE_ONE_CORE], roofline->working_bytes[SCOPE_ALL_CORES],
               sizeof *roofline->working_bytes);
    }
    warn_of_scaling(roofline);
    for (enum scope scope = 0; scope < SCOPE_COUNT && survey->loops->has_fma; scope++)
        for (enum precision each = 0; each < PRECISION_COUNT; each++)
            roofline->roofs[scope].fma_gflops[each] = roofline->roofs[scope].vector_gflops[each];
    return true;
}

struct roofline *roofline_of_host(struct host_plan plan, GError **error)
{
    struct survey survey = {.plan = plan, .loops = find_loops(plan.loops, error)};
    if (!survey.loops || !measure(&survey, error))
        g_clear_pointer(&survey.roofline, roofline_free);
    for (enum scope scope = 0; scope < SCOPE_COUNT; scope++)
        crew_free(&survey.crews[scope]);
    return survey.roofline;
}
