/* patterns.h: finds `opcodes` patterns that match nothing, and so change no timing.
 *
 * Such a file still loads, because LLVM renames opcodes between releases.
 */
#pragma once

#include "machine/machine.h"

/* LLVM's names, and then NULL. The caller frees the list, but not the names. */
char **patterns_opcode_names(enum isa isa);

/* A line with the place and the remedy for each pattern that matches no opcode of any instruction
 * set. The shipped files' patterns, which a user cannot mend, count only with `shipped_too`. The
 * list ends with NULL, and the caller frees it. */
char **patterns_unmatched(const struct machine *machine, bool shipped_too);
