/* overlap.c: the two misses, and the fillers between them. */
#include "back.h"
#include "base/arith.h"

#include <math.h>

enum { CHAIN_BYTES = 256 << 20, NODE_SPACING = 2048, MOST_LOADS = 8, SCRATCH_LINES = 60 };
enum { SHORTEST_MISS_CYCLES = 25 };

#define LIMIT 0.88 /* near the top of the step, where the last of the overlap goes */
#define MARGIN 2.2 /* a miss lasts this many times as long as the fillers after it */

/* Integer registers, then vector ones. Fillers write the last few of each in turn. */
enum { CURSOR = R_TEMP, LATE = CURSOR + 2, ZERO = LATE + 2, SINK, SINKS = 5 };
enum { LATE_VECTOR, ONE = LATE_VECTOR + 2, VECTOR_SINK, VECTOR_SINKS = 12 };

static const struct {
    const char *name, *title;
    enum op ops[2]; /* taken in turn */
    int own_entries;
} fillers[FILL_COUNT] = {
    [FILL_NOPS] = {"nops", "NOPs", {OP_NOP, OP_NOP}, 2},
    [FILL_SUMS_AND_NOPS] = {"sums_and_nops", "Adds and NOPs", {OP_SUM, OP_NOP}, 2},
    [FILL_SUMS] = {"sums", "Adds", {OP_SUM, OP_SUM}, 2},
    [FILL_ZEROS] = {"zeros", "Zero idioms", {OP_ZERO, OP_ZERO}, 2},
    [FILL_SCALARS] = {"scalars", "Floating-point adds", {OP_FP_ADD, OP_FP_ADD}, 0},
    [FILL_VECTORS] = {"vectors", "Vector adds", {OP_WIDE_VEC_ADD, OP_WIDE_VEC_ADD}, 0},
    [FILL_COMPARES] = {"compares", "Compares", {OP_COMPARE, OP_COMPARE}, 0},
    [FILL_FP_CONTROL] = {"fp_control",
                         "Control register writes",
                         {OP_FP_CONTROL, OP_FP_CONTROL},
                         0},
    [FILL_BRANCHES] = {"branches", "Branches", {OP_IF_NEGATIVE, OP_IF_NEGATIVE}, 0},
    [FILL_LOADS] = {"loads", "Loads", {OP_LOAD8, OP_LOAD8}, 2},
    [FILL_DISCARDED_LOADS] = {"discarded_loads",
                              "Loads to no register",
                              {OP_LOAD_DISCARD, OP_LOAD_DISCARD},
                              2},
    [FILL_MIXED_LOADS] = {"mixed_loads", "Integer and vector loads", {OP_LOAD8, OP_LOAD_DOUBLE}, 2},
    [FILL_STORES] = {"stores", "Stores to one address", {OP_STORE8, OP_STORE8}, 0},
    [FILL_SPREAD_STORES] = {"spread_stores", "Stores to many lines", {OP_STORE8, OP_STORE8}, 0},
    [FILL_WAITING_SUMS] = {"waiting_sums", "Waiting adds", {OP_SUM, OP_SUM}, 0},
    [FILL_WAITING_MULTIPLIES] = {"waiting_multiplies",
                                 "Waiting multiplies",
                                 {OP_MUL32, OP_MUL32},
                                 0},
    [FILL_WAITING_BRANCHES] = {"waiting_branches",
                               "Waiting branches",
                               {OP_IF_NEGATIVE, OP_IF_NEGATIVE},
                               0},
    [FILL_WAITING_SCALARS] = {"waiting_scalars",
                              "Waiting floating-point adds",
                              {OP_FP_ADD, OP_FP_ADD},
                              0},
    [FILL_WAITING_LOADS] = {"waiting_loads",
                            "Waiting loads",
                            {OP_LOAD_INDEXED, OP_LOAD_INDEXED},
                            1},
    [FILL_WAITING_STORES] = {"waiting_stores", "Waiting stores", {OP_STORE8, OP_STORE8}, 0},
};

/* The cursors stay half a cycle apart, and go on from one trial to the next. */
static void *cursors[2];

/* It holds x86's usual MXCSR, for the control register writes. */
static _Alignas(4096) uint64_t scratch[512] = {[SCRATCH_LINES * 8] = 0x1f80};

/* Nodes are written in the order in which they are visited, so each has long since left the caches
 * when its turn comes. They are far apart, and so overflow a large cache's sets while being few. */
static bool open_chain(void)
{
    if (cursors[0])
        return true;
    struct arena arena = arena_take(CHAIN_BYTES, CHAIN_BYTES / 32, true);
    uint64_t count = arena.size / NODE_SPACING;
    void **last = (void **)(void *)arena.bytes;
    for (uint64_t i = 1; i <= count; i++) {
        uint64_t index = i * HASH_MULTIPLIER % count;
        index = (index ^ index >> 7) * HASH_MULTIPLIER % count;
        index ^= index >> 6;
        last = *last = arena.bytes + index * NODE_SPACING;
        cursors[i < count] = i == count || i == count / 2 ? last : cursors[1];
    }
    return cursors[0];
}

struct setup {
    enum filler filler;
    double miss_cycles, filler_cycles;
};

static void emit_filler(struct code *code, enum filler filler, long index, int side)
{
    enum op op = fillers[filler].ops[index % 2];
    bool waits = filler >= FILL_WAITING_SUMS;
    int source = waits ? CURSOR + side : ZERO, vector = VECTOR_SINK + (int)(index % VECTOR_SINKS);
    int sink = SINK + (int)(index % SINKS);
    if (op == OP_IF_NEGATIVE)
        code_skip_if(code, op, 0);
    else if (op == OP_FP_ADD || op == OP_WIDE_VEC_ADD)
        emit(code, op, vector, ONE, waits ? LATE_VECTOR + side : ONE);
    else if (op == OP_LOAD_INDEXED)
        emit(code, op, sink, R_SECOND, LATE + side);
    else if (op == OP_STORE8)
        emit_with(code, op, source, R_SECOND,
                  filler == FILL_SPREAD_STORES ? index % SCRATCH_LINES * 64 : 8);
    else if (op == OP_FP_CONTROL)
        emit_with(code, op, 0, R_SECOND, SCRATCH_LINES * 64L);
    else if (op == OP_LOAD8 || op == OP_LOAD_DOUBLE || op == OP_LOAD_DISCARD)
        emit_with(code, op, op == OP_LOAD8 ? sink : vector, R_SECOND, 8 * (1 + index % 7));
    else
        emit(code, op, sink, ZERO, source);
}

/* Gives waiting fillers something that depends on the miss. */
static void emit_link(struct code *code, enum filler filler, int side)
{
    if (filler == FILL_WAITING_BRANCHES)
        emit(code, OP_TEST, 0, CURSOR + side, CURSOR + side);
    if (filler == FILL_WAITING_SCALARS || filler == FILL_WAITING_LOADS)
        emit(code, OP_AND, LATE + side, LATE + side, CURSOR + side);
    if (filler == FILL_WAITING_SCALARS)
        emit(code, OP_INT_TO_FP, LATE_VECTOR + side, LATE + side, 0);
}

/* In the control, each miss waits for the other. */
static double pair_cycles(struct probe *probe, enum filler filler, long count, long loads,
                          bool is_control)
{
    struct code code = code_begin(20 * (size_t)count + 256);
    for (int side = 0; side < 2; side++)
        emit_with(&code, OP_LOAD8, CURSOR + side, R_FIRST, 8L * side);
    emit(&code, OP_TEST, 0, ZERO, ZERO);
    const uint8_t *top = code_top(&code);
    for (int side = 0; side < 2; side++) {
        if (is_control) {
            emit(&code, OP_AND, LATE + side, LATE + side, CURSOR + !side);
            emit(&code, OP_SUM, CURSOR + side, CURSOR + side, LATE + side);
        }
        for (long i = 0; i < loads; i++)
            emit_with(&code, OP_LOAD8, CURSOR + side, CURSOR + side, 0);
        emit_link(&code, filler, side);
        for (long i = 0; i < count; i++)
            emit_filler(&code, filler, i, side);
    }
    code_loop(&code, top);
    for (int side = 0; side < 2; side++)
        emit_with(&code, OP_STORE8, CURSOR + side, R_FIRST, 8L * side);
    struct trial trial = {code_end(&code), cursors, scratch, 1, .warm_rounds = 3, .min_rounds = 64};
    return sample(probe, trial).cycles;
}

/* Fillers that take as long as a miss would hide it, so then a miss is several dependent loads. */
static long loads_for(const struct setup *setup, long count)
{
    return (long)fmax(1, ceil(MARGIN * (double)count * setup->filler_cycles / setup->miss_cycles));
}

/* Misses vary, so a point that is near the limit is taken again. */
static double read_overlap(struct probe *probe, void *context, long count)
{
    const struct setup *setup = context;
    long loads = loads_for(setup, count);
    double overlapped = 0, serial = 0;
    for (int i = 0; i < 4 && (!i || fabs(overlapped / serial - LIMIT) < 0.08); i++) {
        overlapped += pair_cycles(probe, setup->filler, count, loads, false);
        serial += pair_cycles(probe, setup->filler, count, loads, true);
    }
    return overlapped / serial;
}

struct step_rule overlap_rule(long most)
{
    return (struct step_rule){1, (double)most, .limit = LIMIT};
}

struct overlap overlap_search(struct probe *probe, enum filler filler, long most)
{
    enum { TIMED_FILLERS = 120 };
    struct overlap found = {.own_entries = fillers[filler].own_entries};
    if (!op_is_available(fillers[filler].ops[0]))
        found.knee.doubt = "this CPU lacks the instruction";
    else if (!open_chain())
        found.knee.doubt = "the memory limit leaves no room for a chain of cache misses";
    if (found.knee.doubt)
        return found;
    struct setup setup = {filler, pair_cycles(probe, FILL_NOPS, 0, 1, true) / 2,
                          pair_cycles(probe, filler, TIMED_FILLERS, 0, false) /
                              (2 * TIMED_FILLERS)};
    most =
        (long)fmin((double)most, MOST_LOADS * setup.miss_cycles / (MARGIN * setup.filler_cycles));
    if (setup.miss_cycles < SHORTEST_MISS_CYCLES) {
        found.knee.doubt = "no load was slow enough to hold the window open";
        return found;
    }
    char name[48], title[64];
    snprintf(name, sizeof name, "overlap.%s", fillers[filler].name);
    snprintf(title, sizeof title, "%s between two misses", fillers[filler].title);
    struct curve *curve = curve_add(probe->results, name, title, GROUP_BACK, "fillers",
                                    "time over that of misses in series");
    curve->log_x = true;
    found.curve = curve;
    found.knee = search_step_twice(
        probe, (struct search){read_overlap, &setup, overlap_rule(most), .precision = 0.004},
        curve);
    return found;
}
