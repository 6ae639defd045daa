/* tage_sc_l.c: TAGE, a statistical corrector and a loop predictor (Seznec, CBP 2016). */
#include "predict/corrector.h"
#include "predict/loop.h"

/* TAGE follows it in memory. */
struct tage_sc_l {
    struct cputwin_predictor direction;
    struct corrector corrector;
    struct loop_predictor loops;
};

static bool predict(struct cputwin_predictor *direction, uint64_t pc, bool taken,
                    uint64_t target_pc)
{
    (void)target_pc;
    struct tage_sc_l *whole = (struct tage_sc_l *)direction;
    struct tage_verdict verdict = tage_consult((struct cputwin_predictor *)(whole + 1), pc, taken);
    if (verdict.confidence == TAGE_ONE_WAY)
        return verdict.taken;
    bool prediction = corrector_revise(&whole->corrector, pc, verdict, taken);
    return loop_revise(&whole->loops, pc, prediction, taken);
}

struct cputwin_predictor *tage_sc_l_new(const struct machine *machine,
                                        const struct history *history)
{
    struct tage_sc_l *whole = tage_new_after(sizeof *whole, machine, history);
    whole->direction = (struct cputwin_predictor){.predict = predict, .destroy = g_free};
    return &whole->direction;
}
