/* loops.h: loops that keep the host's arithmetic pipes or load pipes full. They need only libc. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { LOOPS_BLOCK_BYTES = 1024 };

/* Returns the operations done. It counts them from its own sums, so `rounds` must be under 2^17,
 * beyond which single precision miscounts. */
typedef double arithmetic_loop(uint32_t rounds);

/* Reads whole blocks `passes` times, from a start aligned for a block. */
typedef void reading_loop(const char *start, size_t bytes, size_t passes);

struct loop_set {
    const char *name;
    uint32_t vector_bits;
    bool has_fma; /* if not, half of the operations are adds and half multiplies */
    bool (*is_supported)(void);
    arithmetic_loop *vector[2], *scalar[2]; /* single precision, then double */
    reading_loop *read;
};

/* The best first. The list ends with a NULL name, and is empty but on x86-64 and AArch64. */
extern const struct loop_set loop_sets[];
