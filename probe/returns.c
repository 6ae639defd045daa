/* returns.c: the return stack's depth.
 *
 * Many cores fall back on their indirect predictor when the stack is empty, which hides its end.
 * So the return that is timed goes to a different caller each time, and follows enough taken
 * branches to wipe any history. It is right only if its address outlasted the calls nested inside
 * it. The control makes the same calls outside it.
 *
 * The history is wiped in two ways, since a chain of jumps can overflow a small BTB, and the
 * mispredict that ends a loop lets some cores repair their stack.
 */
#include "front.h"

#include <math.h>

enum { CALLERS = 4, WIPING_BRANCHES = 200, DEEPEST = 160 };

struct wiper {
    const char *name, *title;
    bool is_loop;
    long slot_bytes;   /* from one function or jump to the next */
    double least_step; /* as a share of a mispredict; a decoder may mend a return for less */
};

static void write_function(struct code *code, uint8_t *at, const uint8_t *callee)
{
    code->at = at;
    emit(code, OP_SAVE_LINK, 0, 0, 0);
    if (callee)
        emit_branch(code, OP_CALL, callee);
    emit(code, OP_RESTORE_LINK, 0, 0, 0);
}

static void write_wiper(struct code *code, const struct wiper *wiper, uint8_t *start)
{
    for (long i = 1; i <= WIPING_BRANCHES && !wiper->is_loop; i++) {
        emit_branch(code, OP_JUMP_SHORT, start + i * wiper->slot_bytes);
        code->at = start + i * wiper->slot_bytes;
    }
    if (!wiper->is_loop)
        return;
    code->target->pad(code, (size_t)(start + 16 - code->at));
    emit_with(code, OP_SET, R_TEMP, 0, WIPING_BRANCHES * 3 / 2);
    const uint8_t *top = code->at;
    emit(code, OP_COUNT_DOWN, R_TEMP, 0, 0);
    emit_branch(code, OP_IF_NOT_ZERO, top);
}

static double calls_cycles(struct probe *probe, const struct wiper *wiper, long depth,
                           bool is_nested)
{
    long slot = wiper->slot_bytes;
    struct code code = code_begin((size_t)(1024 + (depth + WIPING_BRANCHES) * slot));
    const uint8_t *top = code_top(&code);
    uint8_t *outer = code.at + 384;
    uint8_t *inner = outer + (wiper->is_loop ? 64 : (WIPING_BRANCHES + 2) * slot);
    for (long i = 1; i <= CALLERS; i++) {
        if (!is_nested)
            emit_branch(&code, OP_CALL, inner);
        emit_branch(&code, OP_CALL, outer);
        code.target->pad(&code, (size_t)(top + i * slot - code.at));
    }
    code_loop(&code, top);
    routine *run = code_end(&code);
    write_function(&code, outer, is_nested ? inner : NULL);
    write_wiper(&code, wiper, outer);
    emit(&code, OP_RETURN, 0, 0, 0);
    for (long level = 1; level < depth; level++) {
        write_function(&code, inner + (level - 1) * slot,
                       level + 1 < depth ? inner + level * slot : NULL);
        emit(&code, OP_RETURN, 0, 0, 0);
    }
    code_flush(outer, code.at);
    return sample(probe, (struct trial){run, .operations = CALLERS, .warm_rounds = 8}).cycles;
}

static double read_nesting(struct probe *probe, void *context, long depth)
{
    return calls_cycles(probe, context, depth, true) - calls_cycles(probe, context, depth, false);
}

/* The step is small beside the calls' own time, so anything else in the curve discredits it. The
 * shallowest few are left out: their calls overlap the wiping differently. */
static bool is_clean(const struct curve *curve, struct knee knee, double limit)
{
    bool clean = !knee.doubt;
    for (const struct point *at = curve->points; at < curve->points + curve->count; at++)
        if (at->x > 3 && at->x <= 1.3 * knee.first_slow)
            clean &= at->x <= knee.last_fast ? fabs(at->y) < 1.5 * limit : at->y > 0.7 * limit;
    return clean;
}

void measure_returns(struct probe *probe)
{
    static struct wiper wipers[] = {
        {"returns.loop", "Return stack, after a loop", true, 20, 0.5},
        {"returns.jumps", "Return stack, after a chain of jumps", false, 64, 0.25}};
    struct finding *finding =
        finding_add(probe->results, "branch.return_stack", "Return stack", GROUP_FRONT, IN_ENTRIES);
    double penalty = finding_value(probe->results, "branch.mispredict_cycles");
    finding_inconclusive(finding, isnan(penalty) ? "the mispredict penalty is not known"
                                                 : "no depth showed a clean step in the time");
    for (size_t i = 0; i < 2 && !isnan(penalty) && finding->status != STATUS_MEASURED; i++) {
        struct curve *curve =
            curve_add(probe->results, wipers[i].name, wipers[i].title, GROUP_FRONT, "depth",
                      "cycles added to the outermost return");
        curve->log_x = true;
        double limit = penalty * wipers[i].least_step;
        struct search search = {read_nesting, &wipers[i], {2, DEEPEST, .limit = limit}};
        struct knee knee = search_step_twice(probe, search, curve);
        if (is_clean(curve, knee, limit))
            finding_from_knee(finding, curve, knee, 0);
    }
}
