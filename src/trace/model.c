#include "trace/model.h"

const struct entry_shape entry_shapes[ENTRY_KIND_COUNT] = {
#define X(id, fields, has_moment, has_text) {fields, has_moment, has_text},
    JOURNAL_ENTRIES(X)
#undef X
};

G_STATIC_ASSERT(OPCODE_ENTRY + ENTRY_KIND_COUNT <= 256);

void model_init(struct model *model)
{
    *model = (struct model){.blocks = g_ptr_array_new(),
                            .free_ids = g_array_new(false, false, sizeof(uint32_t))};
    g_ptr_array_add(model->blocks, NULL);
}

void model_clear(struct model *model)
{
    g_ptr_array_unref(model->blocks);
    g_array_unref(model->free_ids);
}

uint32_t model_last_dropped(const struct model *model)
{
    const GArray *ids = model->free_ids;
    return ids->len ? g_array_index(ids, uint32_t, ids->len - 1) : 0;
}

static uint32_t take_id(struct model *model)
{
    uint32_t id = model_last_dropped(model);
    if (!id) {
        g_ptr_array_add(model->blocks, NULL);
        return model->blocks->len - 1;
    }
    g_array_set_size(model->free_ids, model->free_ids->len - 1);
    return id;
}

struct block_history *model_add_block(struct model *model, uint64_t pc, uint32_t instruction_count,
                                      uint32_t site_count)
{
    struct block_history *block = g_malloc0(sizeof *block + site_count * sizeof *block->sites);
    block->id = model->newest_id = take_id(model);
    block->instruction_count = (uint16_t)instruction_count;
    block->site_count = (uint16_t)site_count;
    model->newest_pc = pc;
    return model->blocks->pdata[block->id] = block;
}

void model_drop_block(struct model *model, struct block_history *block)
{
    model->blocks->pdata[block->id] = NULL;
    g_array_append_val(model->free_ids, block->id);
    g_free(block->far_exits);
    g_free(block);
}

void model_add_exit(struct block_history *block, uint64_t next_pc, uint32_t instructions)
{
    uint32_t index = block->exit_count++;
    if (index >= NEAR_EXITS && is_power_of_two(index))
        block->far_exits = g_renew(struct exit, block->far_exits, 2 * (size_t)index);
    *model_exit(block, index) = (struct exit){next_pc, 0, instructions};
}

void model_expect(const struct model *model, struct course *course, uint32_t id)
{
    struct block_history *block = model_block(model, course->block);
    if (block && course->exit < block->exit_count)
        model_exit(block, course->exit)->follower = id;
    course->expected = id;
}
