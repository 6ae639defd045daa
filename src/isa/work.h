/* work.h: how much arithmetic an instruction does.
 *
 * An add, multiply, divide or square root is one flop a lane, and a multiply-add two. Compares,
 * conversions and moves are none. Masked lanes count, and SVE vectors are 128 bits.
 */
#pragma once

#include "isa/crack.h"

/* An opcode's operands. It is all zeros until it has been worked out. */
struct shape {
    uint8_t lanes, bits;
    bool is_packed;
};

/* Fills in the instruction in hand, whose micro-ops start at `first`. `shape` is its opcode's. */
void work_count(enum isa isa, const struct cracker *cracker, unsigned first, struct shape *shape);
