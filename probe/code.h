/* code.h: routines written at run time, in the few operations that both instruction sets have.
 *
 * Each routine goes to a fresh place in a ring of executable memory, so it stays good until some
 * megabytes more have been written.
 */
#pragma once

#include "arena.h"
#include "ops.h"
#include "sampler.h"

enum { CODE_MAX_BYTES = 8 << 20 }; /* of one routine */

extern const struct target *const code_target; /* the one that this program runs on */

/* Maps the ring, unless it has been. Returns why it cannot, or NULL. */
const char *code_open(void);

/* Lets code be written to and run from other memory, if the system allows it. */
bool code_allow(struct arena arena);

/* Starts a routine of at most `bytes`, with its arguments in R_ROUNDS, R_FIRST and R_SECOND. Every
 * R_TEMP starts as 0, and every vector register as 1.0 in each double. */
struct code code_begin(size_t bytes);

/* The same in the caller's own executable memory. */
struct code code_begin_at(uint8_t *start);

/* Pads with NOPs to a 64-byte boundary, and returns that place: the top of a loop. */
const uint8_t *code_top(struct code *code);

/* Counts R_ROUNDS down, and goes back to `top` until it is 0. It adds two instructions. */
void code_loop(struct code *code, const uint8_t *top);

/* A conditional branch over 0 or 1 NOPs. */
void code_skip_if(struct code *code, enum op branch, int nops);

/* Returns to the caller, and makes all that was written runnable. */
routine *code_end(struct code *code);

/* Makes a change to a finished routine runnable. */
void code_flush(const uint8_t *from, const uint8_t *to);

bool op_is_available(enum op op); /* on this CPU */
