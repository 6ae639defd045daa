/* peaks.h: the most that one core's pipes can do in a cycle.
 *
 * It is the best mix of an instruction set's usual instructions, each timed as the core would time
 * it, within the pipes, the dispatch and retirement widths, and the result buses.
 */
#pragma once

#include "roofline/roofs.h"

enum arithmetic { ARITHMETIC_SCALAR, ARITHMETIC_FMA, ARITHMETIC_ANY };

double peak_flops(const struct machine *machine, enum isa isa, enum precision precision,
                  enum arithmetic arithmetic);
double peak_load_bytes(const struct machine *machine, enum isa isa);

/* Of the widest operation that those count; 0 if the instruction set has no vectors. */
uint32_t peak_vector_bits(const struct machine *machine, enum isa isa);

/* Of the widest that a program can use under QEMU; likewise. */
uint32_t peak_emulated_bits(enum isa isa);
