/* returns.c: the return stack's depth.
 *
 * Many cores fall back on their indirect predictor when the stack is empty, which hides its end.
 * So the return that is timed goes to a different caller each time, and follows enough jumps to
 * wipe any history. It is right only if its address outlasted the calls nested inside it. The
 * control makes the same calls outside it.
 */
#include "front.h"

#include <math.h>

enum { SLOT_BYTES = 64, CALLERS = 4, WIPING_JUMPS = 200, DEEPEST = 512 };

static void write_function(struct code *code, uint8_t *at, const uint8_t *callee)
{
    code->at = at;
    emit(code, OP_SAVE_LINK, 0, 0, 0);
    if (callee)
        emit_branch(code, OP_CALL, callee);
    emit(code, OP_RESTORE_LINK, 0, 0, 0);
}

static double calls_cycles(struct probe *probe, long depth, bool is_nested)
{
    struct code code = code_begin((size_t)(2 * CALLERS + 4 + depth + WIPING_JUMPS) * SLOT_BYTES);
    const uint8_t *top = code_top(&code);
    uint8_t *outer = code.at + (CALLERS + 2L) * SLOT_BYTES;
    uint8_t *inner = outer + (WIPING_JUMPS + 2L) * SLOT_BYTES;
    for (int i = 0; i < CALLERS; i++) {
        if (!is_nested)
            emit_branch(&code, OP_CALL, inner);
        emit_branch(&code, OP_CALL, outer);
        code.target->pad(&code, -(uintptr_t)code.at % SLOT_BYTES);
    }
    code_loop(&code, top);
    routine *run = code_end(&code);
    write_function(&code, outer, is_nested ? inner : NULL);
    for (long i = 1; i <= WIPING_JUMPS; i++) {
        emit_branch(&code, OP_JUMP_SHORT, outer + i * SLOT_BYTES);
        code.at = outer + i * SLOT_BYTES;
    }
    emit(&code, OP_RETURN, 0, 0, 0);
    for (long level = 1; level < depth; level++) {
        write_function(&code, inner + (level - 1) * SLOT_BYTES,
                       level + 1 < depth ? inner + level * SLOT_BYTES : NULL);
        emit(&code, OP_RETURN, 0, 0, 0);
    }
    code_flush(outer, code.at);
    return sample(probe, (struct trial){run, .operations = CALLERS, .warm_rounds = 8}).cycles;
}

static double read_nesting(struct probe *probe, void *context, long depth)
{
    (void)context;
    return calls_cycles(probe, depth, true) - calls_cycles(probe, depth, false);
}

void measure_returns(struct probe *probe)
{
    struct finding *finding =
        finding_add(probe->results, "branch.return_stack", "Return stack", GROUP_FRONT, IN_ENTRIES);
    double penalty = finding_value(probe->results, "branch.mispredict_cycles");
    if (isnan(penalty)) {
        finding_inconclusive(finding, "the mispredict penalty is not known");
        return;
    }
    struct curve *curve = curve_add(probe->results, "return_stack", "Return stack", GROUP_FRONT,
                                    "depth", "cycles added to the outermost return");
    curve->log_x = true;
    struct search search = {read_nesting, NULL, {2, DEEPEST, .limit = penalty / 4}};
    finding_from_knee(finding, curve, search_step_twice(probe, search, curve), 0);
}
