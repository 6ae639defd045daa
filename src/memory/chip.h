/* chip.h: what a machine's cores have in common: frames, outer caches, DRAM and coherence.
 *
 * A core's memory is made when it is first asked for, so idle cores cost nothing. While there is
 * only one, nothing is shared and no line needs a state.
 */
#pragma once

#include "memory/coherence.h"
#include "memory/pages.h"

struct memory;

struct chip {
    const struct machine *machine;
    bool classifies_misses;         /* set before the first core is made */
    struct cputwin_request serving; /* what replacement policies are told of the latest request */
    struct pages pages;
    struct coherence coherence;
    struct channel *dram_channel, *cluster_channels[MACHINE_MAX_CORES];
    struct memory *memories[MACHINE_MAX_CORES]; /* by core */
    GPtrArray *in_use;                          /* the same, in the order of their making */
};

/* The machine must outlive the chip. */
struct chip *chip_new(const struct machine *machine);
void chip_free(struct chip *chip);

/* It lives as long as the chip. A number past the machine's cores continues its pattern. */
struct memory *chip_memory(struct chip *chip, uint32_t core);

/* Follows munmap (`destination` 0) or mremap, for the pages wholly inside the range. */
void chip_move_pages(struct chip *chip, uint64_t address, uint64_t bytes, uint64_t destination);
