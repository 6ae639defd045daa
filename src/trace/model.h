/* model.h: what a trace's writer and its player both remember, so that the file holds only
 * surprises.
 *
 * A block lists the exits that it has taken, each with the block that followed last time, so a run
 * is one small number. An access is told as its distance from one of a few guesses. Every rule here
 * is part of the format, which docs/traces.md describes.
 */
#pragma once

#include "sim/journal.h"
#include "trace/bytes.h"

/* A byte of the control stream. One below these is a run of the expected block, by that exit. */
enum opcode {
    OPCODE_FAR_RUN = 208,
    OPCODE_EXPECT,
    OPCODE_NEW_EXIT,
    OPCODE_NEW_BLOCK,
    OPCODE_DROP_BLOCK,
    OPCODE_NEW_TEXT,
    OPCODE_LOAD,
    OPCODE_STORE,
    OPCODE_ENTRY = 224, /* plus its enum entry_kind */
};

/* A part begins with the size of each, in 32 bits. */
enum { STREAM_CONTROL, STREAM_CODES, STREAM_DISTANCES, STREAM_COUNT };

enum {
    MAX_BLOCK_INSTRUCTIONS = 512,
    MAX_BLOCK_SITES = 16 * MAX_BLOCK_INSTRUCTIONS,
    KEPT_MOMENTS = 4096,
    NEAR_EXITS = 2,
    ACCESS_BITS = ACCESS_ADDRESS_BITS + 6,
    GUESS_COUNT = 4,
    REGION_COUNT = 256,
    REGION_SHIFT = 20,
    CODE_GUESS_SHIFT = 3, /* below it lie the bytes of the distance */
};

#define ACCESS_MASK ((UINT64_C(1) << ACCESS_BITS) - 1)

struct entry_shape {
    uint8_t field_count;
    bool has_moment, has_text;
};

extern const struct entry_shape entry_shapes[ENTRY_KIND_COUNT];

static inline bool entry_makes_moment(enum entry_kind kind)
{
    return kind >= ENTRY_MOMENT_OF && kind <= ENTRY_MOMENT_DEADLINE;
}

/* One access of one block: what it was last time, and how far from three others. */
struct site_history {
    uint64_t last, stride, from_previous, from_region;
};

struct exit {
    uint64_t next_pc;
    uint32_t follower;     /* a block's id, or 0 */
    uint32_t instructions; /* fewer than the block's, after a fault */
};

struct block_history {
    void *owner; /* the writer's or the player's own */
    uint32_t id, exit_count;
    uint16_t site_count, instruction_count;
    bool is_mismatched; /* the player's decoder finds other accesses in it */
    struct exit near_exits[NEAR_EXITS], *far_exits;
    struct site_history sites[];
};

/* Where a thread is: the exit that it took last, and the block to come. */
struct course {
    uint32_t block, exit, expected;
};

struct model {
    GPtrArray *blocks; /* by id; NULL where there is none, as at 0 */
    GArray *free_ids;
    uint32_t newest_id;
    uint64_t newest_pc;
    struct site_history transfers[2]; /* loads, then stores */
    uint64_t previous;                /* access */
    uint64_t regions[REGION_COUNT];   /* the latest access to each */
};

void model_init(struct model *model);

/* All of its blocks must have been dropped. */
void model_clear(struct model *model);

struct block_history *model_add_block(struct model *model, uint64_t pc, uint32_t instruction_count,
                                      uint32_t site_count);
void model_drop_block(struct model *model, struct block_history *block);
uint32_t model_last_dropped(const struct model *model); /* of the ids that are free; or 0 */
void model_add_exit(struct block_history *block, uint64_t next_pc, uint32_t instructions);

/* Corrects a thread's course, and the exit that misled it. */
void model_expect(const struct model *model, struct course *course, uint32_t id);

HOT_INLINE struct block_history *model_block(const struct model *model, uint64_t id)
{
    return likely(id < model->blocks->len) ? model->blocks->pdata[id] : NULL;
}

HOT_INLINE struct exit *model_exit(struct block_history *block, uint32_t index)
{
    return index < NEAR_EXITS ? &block->near_exits[index] : &block->far_exits[index - NEAR_EXITS];
}

HOT_INLINE const struct exit *model_leave(struct course *course, struct block_history *block,
                                          uint32_t index)
{
    const struct exit *exit = model_exit(block, index);
    *course = (struct course){block->id, index, exit->follower};
    return exit;
}

HOT_INLINE uint64_t *model_region(struct model *model, uint64_t access)
{
    return &model->regions[(access >> REGION_SHIFT) % REGION_COUNT];
}

/* Only their low ACCESS_BITS count. */
HOT_INLINE void model_guess(struct model *model, const struct site_history *site,
                            uint64_t guesses[GUESS_COUNT])
{
    guesses[0] = site->last;
    guesses[1] = site->last + site->stride;
    guesses[2] = model->previous + site->from_previous;
    guesses[3] = *model_region(model, site->last) + site->from_region;
}

HOT_INLINE void model_learn(struct model *model, struct site_history *site, access_t access)
{
    uint64_t *region = model_region(model, access);
    *site = (struct site_history){access, access - site->last, access - model->previous,
                                  access - *region};
    model->previous = *region = access;
}
