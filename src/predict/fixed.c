/* fixed.c: the direction predictors that learn nothing. */
#include "predict/direction.h"

static bool predict_not_taken(struct cputwin_predictor *direction, uint64_t pc, bool taken,
                              uint64_t target_pc)
{
    (void)direction, (void)pc, (void)taken, (void)target_pc;
    return false;
}

static bool predict_backward_taken(struct cputwin_predictor *direction, uint64_t pc, bool taken,
                                   uint64_t target_pc)
{
    (void)direction, (void)taken;
    return target_pc < pc;
}

static bool predict_perfectly(struct cputwin_predictor *direction, uint64_t pc, bool taken,
                              uint64_t target_pc)
{
    (void)direction, (void)pc, (void)target_pc;
    return taken;
}

struct cputwin_predictor *not_taken_new(const struct machine *machine,
                                        const struct history *history)
{
    (void)machine, (void)history;
    static struct cputwin_predictor stateless = {.predict = predict_not_taken};
    return &stateless;
}

struct cputwin_predictor *backward_taken_new(const struct machine *machine,
                                             const struct history *history)
{
    (void)machine, (void)history;
    static struct cputwin_predictor stateless = {.predict = predict_backward_taken};
    return &stateless;
}

struct cputwin_predictor *perfect_new(const struct machine *machine, const struct history *history)
{
    (void)machine, (void)history;
    static struct cputwin_predictor stateless = {.predict = predict_perfectly};
    return &stateless;
}
