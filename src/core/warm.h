/* warm.h: a core's part in warming, which takes no time and leaves no counts. */
#pragma once

#include "core/core.h"

/* Teaches the predictors the branch that ends the block. */
void core_train(struct core *core, const struct bound_block *block, uint64_t next_pc);

/* Call before the core_resume that ends a time of warming. */
void core_end_warming(struct core *core);
