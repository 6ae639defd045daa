/* costs.h: what a piece of code cost, by metric.
 *
 * Each cycle belongs to the instruction that retires next, or after a mispredict to the branch. It
 * is a stall, named by what that instruction was waiting for, or else CAUSE_RETIRING.
 */
#pragma once

#include "core/counts.h"
#include "isa/uop.h"

/* X(id, JSON key, short name, label) */
#define WORK_METRICS(X)                                                    \
    X(INSTRUCTIONS, "instructions", "Ir", "Instructions")                  \
    X(VECTOR, "vector_instructions", "Vec", "Vector instructions")         \
    X(MULTIPLIES, "multiplies", "Mul", "Integer multiplies and divides")   \
    X(FLOPS, "flops", "Flop", "Floating-point operations")                 \
    X(SINGLE_FLOPS, "single_flops", "Flop32", "Those of single precision") \
    X(L1_BYTES, "l1_bytes", "L1b", "Bytes loaded and stored")

/* The first are cycles: those of each cause, and the kernel's. The rest are counts. */
enum metric {
    METRIC_KERNEL = CAUSE_COUNT,
#define X(id, key, name, label) METRIC_##id,
    WORK_METRICS(X) OP_EVENTS(X)
#undef X
        METRIC_COUNT,
    METRIC_FIRST_EVENT = METRIC_COUNT - OP_EVENT_COUNT,
};

struct metric_names {
    const char *key, *short_name, *label; /* only a count has a short name */
};

extern const struct metric_names metric_names[METRIC_COUNT];

struct costs {
    uint64_t of[METRIC_COUNT];
};

uint64_t costs_cycles(const struct costs *costs);

/* The stall with the most cycles, unless useful work has twice as many: even a chain of short
 * operations retires one in every other cycle. */
enum metric costs_main_cause(const struct costs *costs);

void costs_add(struct costs *sum, const struct costs *more);

/* What is known of an instruction without timing it. */
void costs_add_work(struct costs *costs, const struct instruction *instruction, uint64_t runs);

/* The same as costs, in little room while most are zero. NULL is an empty one; free it with g_free.
 */
struct tally;

void tally_add(struct tally **tally, enum metric metric, uint64_t amount);
void tally_add_costs(struct tally **tally, const struct costs *costs);
struct costs tally_costs(const struct tally *tally);
