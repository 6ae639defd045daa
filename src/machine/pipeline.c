#include "machine/pipeline.h"

#include "machine/parameters.h"

#include <math.h>

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define PERIOD_KEYS "stages", "logic_ps", "imbalance", "clock_to_q_ps", "setup_ps", "skew_ps"

/* Sums of decimal fractions are off by far less. */
static const double rounding = 1e-6;

double pipeline_stage_logic_ps(const struct pipeline_spec *pipeline)
{
    return MIN(pipeline->logic_ps / pipeline->stages * pipeline->imbalance, pipeline->logic_ps);
}

double pipeline_period_ps(const struct pipeline_spec *pipeline)
{
    return pipeline_stage_logic_ps(pipeline) + pipeline->clock_to_q_ps + pipeline->setup_ps +
           pipeline->skew_ps;
}

uint32_t pipeline_mispredict_cycles(const struct pipeline_spec *pipeline)
{
    return (uint32_t)ceil(pipeline->stages * pipeline->resolve_fraction - rounding);
}

double pipeline_hold_slack_ps(const struct pipeline_spec *pipeline)
{
    double slack = pipeline->clock_to_q_ps + pipeline->shortest_path_ps - pipeline->hold_ps -
                   pipeline->skew_ps;
    return fabs(slack) < rounding ? 0 : slack;
}

static const struct setting *latest(const struct settings *settings, const char *const *fields)
{
    const struct setting *last = NULL;
    do {
        g_autofree char *key = g_strconcat("pipeline.", *fields, NULL);
        const struct setting *setting = settings_get(settings, key);
        if (!last || setting->serial > last->serial)
            last = setting;
    } while (*++fields);
    return last;
}

static bool check_hold(const struct pipeline_spec *pipeline, const struct settings *settings,
                       GError **error)
{
    double slack = pipeline_hold_slack_ps(pipeline);
    if (slack >= 0)
        return true;
    return fail(
        error,
        "%s: hold violation: clock-to-Q + shortest path is %g ps, less than hold + skew, %g ps; "
        "no clock is slow enough to cure that, so raise pipeline.shortest_path_ps to %g with "
        "buffers, or cut the skew",
        latest(settings, KEYS("clock_to_q_ps", "shortest_path_ps", "hold_ps", "skew_ps"))->location,
        pipeline->clock_to_q_ps + pipeline->shortest_path_ps, pipeline->hold_ps + pipeline->skew_ps,
        pipeline->shortest_path_ps - slack);
}

static bool check_logic(const struct pipeline_spec *pipeline, const struct settings *settings,
                        GError **error)
{
    if (pipeline->logic_ps == 0)
        return fail(error,
                    "%s: a clock cannot be derived without the logic's depth; set "
                    "pipeline.logic_ps, such as 3000",
                    latest(settings, KEYS("stages", "logic_ps"))->location);
    if (pipeline->shortest_path_ps > pipeline_stage_logic_ps(pipeline) + rounding)
        return fail(
            error,
            "%s: pipeline.shortest_path_ps is %g, but the slowest stage has only %g ps of "
            "logic; shorten it, or use fewer stages",
            latest(settings, KEYS("stages", "logic_ps", "imbalance", "shortest_path_ps"))->location,
            pipeline->shortest_path_ps, pipeline_stage_logic_ps(pipeline));
    return true;
}

static bool derive(struct settings *settings, const char *key, double value,
                   const char *const *inputs, GError **error)
{
    const struct setting *stated = settings_get(settings, key), *input = latest(settings, inputs);
    if (stated && stated->serial > input->serial)
        return true;
    const struct parameter *parameter = parameter_find(key);
    if (value < parameter->min || value > parameter->max)
        return fail(error,
                    "%s: the pipeline makes %s %g, outside %g to %g; change pipeline.stages, and "
                    "check that its times are in picoseconds",
                    input->location, key, value, parameter->min, parameter->max);
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(text, sizeof text, "%.7g", value);
    settings_put(settings, key, text, input->location, BASIS_DERIVED, "");
    return true;
}

bool pipeline_derive(const struct pipeline_spec *pipeline, struct settings *settings,
                     GError **error)
{
    const struct setting *given =
        latest(settings, KEYS(PERIOD_KEYS, "resolve_fraction", "hold_ps", "shortest_path_ps"));
    if (given->serial && !settings_get(settings, "pipeline.stages")->serial)
        return fail(error, "%s: %s does nothing without pipeline.stages; set that too",
                    given->location, given->key);
    if (!pipeline->stages)
        return true;
    return check_logic(pipeline, settings, error) && check_hold(pipeline, settings, error) &&
           derive(settings, "clock_ghz", 1000 / pipeline_period_ps(pipeline), KEYS(PERIOD_KEYS),
                  error) &&
           derive(settings, "branch.mispredict_cycles", pipeline_mispredict_cycles(pipeline),
                  KEYS("stages", "resolve_fraction"), error);
}
