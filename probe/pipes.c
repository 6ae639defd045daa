/* pipes.c: which classes share pipes.
 *
 * Two classes are mixed so that each alone would take the same time. On separate pipes the mix
 * takes that time, and on the same pipes twice as long.
 */
#include "classes.h"

#include <math.h>
#include <string.h>

enum { MOST_CLASSES = 64, MIX_LENGTH = 120, ALONE_LENGTH = 120 };

struct member {
    const struct class_probe *class;
    double rate;
    double cycles[2]; /* for each one alone, on either half of the registers */
};

static struct class_run run_of(const struct member *member, int count, int half)
{
    return (struct class_run){member->class, member->class->op, count, FIRST_HALF + half};
}

/* Those that are too slow or stop the whole core say nothing about pipes. */
static size_t choose_members(struct probe *probe, struct member members[MOST_CLASSES])
{
    size_t count = 0;
    for (const struct class_probe *class = class_probes; class->name; class ++) {
        char key[64];
        snprintf(key, sizeof key, "classes.%s.per_cycle", class->name);
        const struct finding *rate = finding_get(probe->results, key);
        if (!(rate->value > 0.04) || class->chain == IN_SERIES || class->op == OP_SYSTEM ||
            strcmp(class->name, "store_address") == 0)
            continue;
        struct member *member = &members[count++];
        *member = (struct member){class, rate->value};
        for (int half = 0; half < 2; half++)
            member->cycles[half] =
                measure(probe, class_mix(run_of(member, ALONE_LENGTH, half), (struct class_run){0}))
                    .cycles /
                ALONE_LENGTH;
    }
    return count;
}

/* A mix that is as fast as the core's width allows may or may not share. */
static double sharing(struct probe *probe, const struct member *a, const struct member *b)
{
    int first = (int)fmax(
        1, fmin(MIX_LENGTH - 1, round(MIX_LENGTH * b->cycles[1] / (a->cycles[0] + b->cycles[1]))));
    int second = MIX_LENGTH - first;
    double alone[] = {first * a->cycles[0], second * b->cycles[1]};
    struct trial trial = class_mix(run_of(a, first, 0), run_of(b, second, 1));
    double mixed = sample(probe, trial).cycles;
    if (!probe->sampler.is_quiet)
        mixed = fmin(mixed, sample(probe, trial).cycles);
    double longer = fmax(alone[0], alone[1]);
    double least = (MIX_LENGTH + 2) / finding_value(probe->results, "core.width");
    if (isnan(mixed) || (least > 1.08 * longer && mixed < 1.04 * least))
        return NAN;
    return round(100 * fmax(0, fmin(1, (mixed - longer) / fmin(alone[0], alone[1])))) / 100;
}

void measure_pipes(struct probe *probe)
{
    struct member members[MOST_CLASSES];
    size_t count = choose_members(probe, members);
    struct matrix *matrix = matrix_add(probe->results, "pipe_sharing",
                                       "Pipes that two classes share, from none (0) to all (1)",
                                       GROUP_CLASSES, count, count);
    matrix->unit = IN_RATIO;
    text_set(&matrix->row_label, "class");
    text_set(&matrix->column_label, "class");
    for (size_t i = 0; i < count; i++) {
        text_set(&matrix->row_names[i], "%s", members[i].class->name);
        text_set(&matrix->column_names[i], "%s", members[i].class->name);
        matrix->cells[i * count + i] = 1;
        for (size_t j = 0; j < i && !probe_is_interrupted; j++)
            matrix->cells[i * count + j] = matrix->cells[j * count + i] =
                sharing(probe, &members[i], &members[j]);
    }
}
