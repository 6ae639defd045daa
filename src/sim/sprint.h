/* sprint.h: the shortest way through a sampled run's gaps, for a source that has many blocks at
 * hand.
 *
 * A block that it takes has the same effect as in simulation_run. Nothing else may be asked of the
 * simulation between sprint_begin and sprint_end.
 */
#pragma once

#include "memory/warming.h"
#include "sim/sampler.h"

/* It is meant to live in registers. */
struct sprint {
    struct simulation *simulation;
    struct warming *warming;
    struct timed_block *latest;
    uint64_t space;
    int64_t left, settled_left; /* steps; and the same when the simulation last heard of them */
    bool has_started;           /* the region, by a marker */
};

/* Its `left` is not positive if the next block must go to simulation_run. */
struct sprint sprint_begin(struct simulation *simulation);

/* Tells the simulation of `steps` more, up to the end of `latest`. */
void sprint_settle(struct simulation *simulation, struct timed_block *latest, uint64_t steps);

/* Takes a block that uses a line that is not recent, after the `steps` before it. */
void sprint_stumble(struct simulation *simulation, uint64_t steps, struct timed_block *block,
                    const access_t *accesses);

/* Returns whether it took the block. It does not if an access has any of the bits `foreign`. */
HOT_INLINE bool sprint_take(struct sprint *sprint, struct timed_block *block,
                            const access_t *accesses, uint64_t foreign)
{
    if (unlikely(sprint->left <= 0 || block->runs < NEW_BLOCK_RUNS || block->has_marker ||
                 block->is_current != sprint->has_started))
        return false;
    const struct access_use *uses = (const struct access_use *)&block->machines[1];
    uint64_t differs =
        warming_differs(sprint->warming, USE_FETCH, sprint->space + block->pc, block->code_bytes);
    for (uint32_t site = 0; site < block->access_count; site++) {
        if (unlikely(accesses[site] & foreign))
            return false;
        differs |= warming_differs(
            sprint->warming, uses[site].use == USE_STORE ? USE_STORE : USE_LOAD,
            sprint->space + access_address(accesses[site]), access_bytes(accesses[site]));
    }
    block->runs++;
    if (unlikely(differs)) {
        sprint_stumble(sprint->simulation, (uint64_t)(sprint->settled_left - sprint->left), block,
                       accesses);
        sprint->settled_left = sprint->left - block->instruction_count;
    }
    sprint->left -= block->instruction_count;
    sprint->latest = block;
    return true;
}

HOT_INLINE void sprint_end(const struct sprint *sprint)
{
    if (sprint->latest)
        sprint_settle(sprint->simulation, sprint->latest,
                      (uint64_t)(sprint->settled_left - sprint->left));
}
