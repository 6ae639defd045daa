/* profile.h: blocks' costs, gathered by function and instruction.
 *
 * A block's cycles are always exact. They are divided among its instructions as in those of its
 * runs that were watched: all of them in an exact profile, and otherwise a sample.
 */
#pragma once

#include "profile/rows.h"

/* Where code lies: an interned path, which is empty for generated code, and an offset in it. */
struct place {
    const char *path;
    uint64_t offset;
};

bool place_is_in_system_library(struct place place);

struct cost {
    uint64_t user_cycles, kernel_cycles;
    uint64_t flush_cycles; /* those in user mode that followed its branch's mispredicts */
};

struct block_record {
    const struct block *block;
    struct place place;
    uint64_t runs;
    const uint64_t *missed;   /* for each instruction, the runs that a fault cut short; or NULL */
    const struct cost *costs; /* for each machine */
    struct tally *const *tallies; /* for each machine, one for each instruction; or NULL */
};

struct profile;

struct profile *profile_new(size_t machine_count, bool is_exact);
void profile_free(struct profile *profile);

/* Says too whether the place is the function's start. */
const struct function *profile_find(struct profile *profile, struct place place, bool *is_entry);

void profile_add(struct profile *profile, const struct block_record *record);

/* Forgets all that was added. */
void profile_clear(struct profile *profile);

/* The address that the file gives to the place, and its line. */
uint64_t profile_address(struct profile *profile, struct place place);
struct source_place profile_source(struct profile *profile, struct place place);

/* Every struct function that was found, by id. The rows point into it, so keep a reference. */
GPtrArray *profile_identities(const struct profile *profile);

/* A new array of struct function_result, hottest first. Unless the profile is exact, only the first
 * few have code, and none in a system library has lines. */
GArray *profile_functions(struct profile *profile, size_t machine);
