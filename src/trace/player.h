/* player.h: decodes a trace's parts, and tells a simulation what its source did.
 *
 * Nothing in a part is trusted. Blocks are cracked afresh, so a trace outlives the decoder that
 * recorded it: where the two differ on an instruction's accesses, the first ones are paired.
 */
#pragma once

#include "source/image.h"
#include "trace/stage.h"

struct player {
    struct catalog *catalog;
    struct stage stage;
    struct model model;
    GPtrArray *texts;
    struct cursor streams[STREAM_COUNT];
    GHashTable *pairings; /* see struct pairing, for each block that the decoders differ on */
    uint64_t mismatched_runs;
    GError *error; /* if it failed for another reason than damage */
    access_t accesses[MAX_BLOCK_SITES];
};

struct player *player_new(struct catalog *catalog, uint32_t cpu_count);

/* Ends the threads and drops the blocks that are left. */
void player_free(struct player *player);

/* False if it is damaged. It may lengthen `part`. */
bool player_play(struct player *player, GByteArray *part);
