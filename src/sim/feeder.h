/* feeder.h: times one thread's instructions, given by class, registers and addresses.
 *
 * It gathers them into blocks, which it cracks once and finds again by their content, so one pc may
 * come in any number of shapes. Any pc may follow any other. An unknown length is the distance to
 * the next instruction; a call's is learnt from its return, and any other branch's is taken as 1.
 *
 * There is no kernel: every page is taken to be mapped already, so nothing faults. Addresses are
 * cut to 48 bits, and a data address of 0 is timed as a first-level hit.
 */
#pragma once

#include "isa/outline.h"
#include "sim/simulation.h"

enum {
    FEEDER_MAX_BLOCK = 64, /* instructions */
    FEEDER_MAX_ACCESSES = FEEDER_MAX_BLOCK * (OUTLINE_LOADS + OUTLINE_STORES),
};

struct fed_access {
    uint64_t address;
    uint32_t bytes; /* 1 to 64 */
};

struct fed_instruction {
    struct outline outline;
    bool is_taken;   /* of a conditional branch; the others always are */
    uint64_t target; /* of a branch that is taken; 0 for the next instruction's pc */
    struct fed_access loads[OUTLINE_LOADS], stores[OUTLINE_STORES];
};

struct feeder;

/* As simulation_new. */
struct feeder *feeder_new(struct machine *const *machines, size_t count,
                          struct simulation_options options);
void feeder_free(struct feeder *feeder);
typedef struct feeder feeder_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(feeder_t, feeder_free)

/* An instruction that is refused changes nothing. One is timed once its block has ended. */
bool feeder_add(struct feeder *feeder, const struct fed_instruction *instruction, GError **error);

/* Times what feeder_add has gathered, without waiting to see what follows it. */
void feeder_flush(struct feeder *feeder);

/* Counts instructions that lie too far before the region to be timed. Time stands still. */
void feeder_pass(struct feeder *feeder, uint64_t count);

/* Of the blocks that have been timed, whatever the region. */
uint64_t feeder_instructions(const struct feeder *feeder);
uint64_t feeder_cycles(const struct feeder *feeder, size_t machine);

/* Times what is left. `name` stands for the command. Only feeder_free may follow. */
struct results *feeder_finish(struct feeder *feeder, const char *name);

/* The quicker way, in place of feeder_add, for a source that finds its own blocks. It names each by
 * a key of its own making, which stands for everything in the outlines. */
struct fed_key {
    const uint64_t *words;
    size_t count;
};

struct fed_block;

/* NULL if there is none. The result of either lasts until the next feeder_define. */
struct fed_block *feeder_find(const struct feeder *feeder, struct fed_key key);

/* The outlines must have passed outline_check, and each must follow the one before. */
struct fed_block *feeder_define(struct feeder *feeder, struct fed_key key,
                                const struct outline *outlines, size_t count);

/* `accesses` are each instruction's loads and then its stores. `next_pc` is 0 if it is not known.
 */
void feeder_run(struct feeder *feeder, struct fed_block *block, const access_t *accesses,
                bool is_taken, uint64_t next_pc);

/* Whether `next_pc` can lie just after an instruction whose length is not known. */
static inline bool feeder_may_follow(uint64_t pc, uint64_t next_pc)
{
    return next_pc - pc - 1 < OUTLINE_MAX_LENGTH;
}
