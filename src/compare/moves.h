/* moves.h: which functions and causes gained or lost cycles between two runs on one machine.
 *
 * Each list is of struct move, holds only what changed, and has the largest change first.
 */
#pragma once

#include "compare/saved.h"

enum side { SIDE_OLD, SIDE_NEW, SIDE_COUNT };

struct move {
    const char *name;
    const char *group; /* a function's file, or a cause's top-down category */
    const char *words; /* a cause in plain words */
    bool is_in[SIDE_COUNT];
    double cycles[SIDE_COUNT], instructions[SIDE_COUNT];
};

static inline double move_change(const struct move *move)
{
    return move->cycles[SIDE_NEW] - move->cycles[SIDE_OLD];
}

/* Functions match by name and file. A file that only one run has is taken for the other's file that
 * shares most names with it, as two builds of a program do. A match has its new name. */
GArray *moves_of_functions(const struct saved_machine *const machines[SIDE_COUNT]);

/* The top-down causes and the kernel's costs. Empty unless both runs have them. */
GArray *moves_of_causes(const struct saved_machine *const machines[SIDE_COUNT]);

/* Whether it has no name but its file and address. */
bool move_is_stripped(const struct move *move);
