/* classes.h: one operation for each instruction class of a machine file, and loops of them. */
#pragma once

#include "code.h"
#include "probe.h"

enum result { TO_INTEGER, TO_VECTOR, TO_NOTHING };

enum chain {
    CHAINED,   /* its result can be its own operand */
    IN_SERIES, /* one waits for another whatever their operands */
    CROSSING,  /* its result is of another kind than its operands */
    UNCHAINED, /* it has no result to wait for */
};

struct class_probe {
    const char *name;
    enum op op;
    enum result result;
    enum chain chain;
    enum op wide_op; /* OP_NOP for none */
};

extern const struct class_probe class_probes[]; /* ends with a NULL name */

/* Independent instructions of one class, writing all the spare registers or one half of them. */
struct class_run {
    const struct class_probe *class;
    enum op op;
    int count;
    enum { ALL_REGISTERS, FIRST_HALF, SECOND_HALF } registers;
};

/* A loop with the two runs evenly interleaved; the second may be empty. An operation is a round. */
struct trial class_mix(struct class_run first, struct class_run second);

/* Whether it is classes.CLASS, or one of the figures under that. */
bool is_class_key(const char *key);

void measure_classes(struct probe *probe); /* classes.c */
void measure_pipes(struct probe *probe);   /* pipes.c */
