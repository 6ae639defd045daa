#include "trace/player.h"

#include "isa/decoder.h"

#define MAX_CYCLE (UINT64_C(1) << 56)

/* So much may be read beyond the distances before their end is checked. */
enum { PADDING_BYTES = (MAX_BLOCK_SITES + 1) * sizeof(uint64_t) };

/* For each of a block's accesses, the recorded one; or NO_SITE. */
enum { NO_SITE = UINT16_MAX };
struct pairing {
    uint32_t count;
    uint16_t sites[];
};

struct player *player_new(struct catalog *catalog, uint32_t cpu_count)
{
    struct player *player = g_new0(struct player, 1);
    player->catalog = catalog;
    player->texts = g_ptr_array_new();
    player->pairings = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    stage_init(&player->stage, catalog->simulation, cpu_count);
    model_init(&player->model);
    return player;
}

static bool drop_block(struct player *player, uint64_t id)
{
    struct block_history *block = model_block(&player->model, id);
    if (!block)
        return false;
    simulation_drop_block(player->catalog->simulation, block->owner);
    g_hash_table_remove(player->pairings, block);
    model_drop_block(&player->model, block);
    return true;
}

void player_free(struct player *player)
{
    stage_clear(&player->stage);
    for (unsigned id = 0; id < player->model.blocks->len; id++)
        drop_block(player, id);
    model_clear(&player->model);
    g_hash_table_unref(player->pairings);
    g_ptr_array_unref(player->texts);
    g_clear_error(&player->error);
    g_free(player);
}

static uint64_t take(struct player *player)
{
    return take_number(&player->streams[STREAM_CONTROL]);
}

static const char *take_text(struct player *player)
{
    uint64_t number = take(player);
    return number < player->texts->len ? player->texts->pdata[number] : NULL;
}

static bool add_text(struct player *player)
{
    uint64_t length = take(player);
    const uint8_t *bytes = take_bytes(&player->streams[STREAM_CONTROL], length);
    if (!bytes)
        return false;
    g_autofree char *text = g_strndup((const char *)bytes, length);
    g_ptr_array_add(player->texts, (void *)g_intern_string(text));
    return true;
}

static struct block *take_code(struct player *player, uint64_t isa, uint64_t pc, uint64_t count)
{
    struct cursor *control = &player->streams[STREAM_CONTROL];
    const uint8_t *lengths = take_bytes(control, count);
    if (isa >= ISA_COUNT || !count || count > MAX_BLOCK_INSTRUCTIONS || !lengths)
        return NULL;
    size_t size = 0;
    for (size_t i = 0; i < count; size += lengths[i++])
        if (!lengths[i] || lengths[i] > STREAM_MAX_INSTRUCTION_BYTES)
            return NULL;
    const uint8_t *bytes = take_bytes(control, size);
    struct decoder **decoder = &player->catalog->decoders[isa];
    if (!*decoder)
        *decoder = decoder_new((enum isa)isa, &player->error);
    return bytes && *decoder ? decoder_crack(*decoder, pc, bytes, lengths, count) : NULL;
}

/* NULL if the recorded sites are the block's own. */
static struct pairing *take_pairing(struct player *player, const struct block *block,
                                    uint32_t recorded_count)
{
    g_autofree struct pairing *pairing =
        g_malloc(sizeof *pairing + block->access_count * sizeof *pairing->sites);
    pairing->count = 0;
    bool is_same = recorded_count == block->access_count;
    for (uint32_t site = 0; site <= recorded_count; site++) {
        uint64_t instruction = site < recorded_count ? take(player) : UINT64_MAX;
        for (; pairing->count < block->access_count &&
               block->accesses[pairing->count].instruction < instruction;
             is_same = false)
            pairing->sites[pairing->count++] = NO_SITE;
        if (pairing->count < block->access_count &&
            block->accesses[pairing->count].instruction == instruction)
            pairing->sites[pairing->count++] = (uint16_t)site;
    }
    return is_same ? NULL : g_steal_pointer(&pairing);
}

static bool add_block(struct player *player)
{
    uint64_t isa = take(player);
    const char *path = take_text(player);
    uint64_t bias = take(player);
    uint64_t pc = player->model.newest_pc + unfold_sign(take(player));
    uint64_t count = take(player);
    uint64_t site_count = take(player);
    struct block *block =
        path && site_count <= MAX_BLOCK_SITES ? take_code(player, isa, pc, count) : NULL;
    if (!block)
        return false;
    struct block_history *history =
        model_add_block(&player->model, pc, (uint32_t)count, (uint32_t)site_count);
    struct pairing *pairing = take_pairing(player, block, (uint32_t)site_count);
    if (pairing)
        g_hash_table_insert(player->pairings, history, pairing);
    history->is_mismatched = pairing != NULL;
    history->owner =
        simulation_add_block(player->catalog->simulation, block, (struct place){path, pc - bias});
    return true;
}

static struct block_history *expected_block(const struct player *player)
{
    const struct actor *actor = player->stage.entered;
    return likely(actor) ? model_block(&player->model, actor->course.expected) : NULL;
}

static bool expect(struct player *player)
{
    uint64_t id = player->model.newest_id + unfold_sign(take(player));
    if (!player->stage.entered || !model_block(&player->model, id))
        return false;
    model_expect(&player->model, &player->stage.entered->course, (uint32_t)id);
    return true;
}

static bool add_exit(struct player *player)
{
    struct block_history *block = expected_block(player);
    uint64_t distance = unfold_sign(take(player));
    uint64_t missed = take(player);
    if (!block || missed > block->instruction_count)
        return false;
    model_add_exit(block, ((const struct timed_block *)block->owner)->pc + distance,
                   block->instruction_count - (uint32_t)missed);
    return true;
}

/* It has no branch that depends on the data, since the host could not predict one. */
HOT_INLINE bool take_accesses(struct player *player, struct site_history *sites, uint32_t count)
{
    const uint8_t *codes = take_bytes(&player->streams[STREAM_CODES], count);
    const uint8_t *at = player->streams[STREAM_DISTANCES].at;
    if (unlikely(!codes))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        unsigned code = codes[i], bytes = code % (1 << CODE_GUESS_SHIFT);
        uint64_t guesses[GUESS_COUNT], distance;
        memcpy(&distance, at, sizeof distance);
        at += bytes;
        distance = unfold_sign(distance & ((UINT64_C(1) << 8 * bytes) - 1));
        model_guess(&player->model, &sites[i], guesses);
        access_t access =
            (guesses[(code >> CODE_GUESS_SHIFT) % GUESS_COUNT] + distance) & ACCESS_MASK;
        model_learn(&player->model, &sites[i], access);
        player->accesses[i] = access;
    }
    player->streams[STREAM_DISTANCES].at = at;
    return at <= player->streams[STREAM_DISTANCES].end;
}

static void run_slowly(struct player *player, const struct block_history *block,
                       const struct exit *exit)
{
    struct timed_block *timed = block->owner;
    const struct pairing *pairing = g_hash_table_lookup(player->pairings, block);
    g_autofree access_t *paired = pairing ? g_new(access_t, pairing->count + 1) : NULL;
    for (uint32_t i = 0; pairing && i < pairing->count; i++)
        paired[i] = pairing->sites[i] == NO_SITE ? 0 : player->accesses[pairing->sites[i]];
    player->mismatched_runs += pairing != NULL;
    const access_t *accesses = pairing ? paired : player->accesses;
    if (exit->instructions < timed->instruction_count)
        simulation_run_part(player->catalog->simulation, timed, accesses, exit->instructions);
    else
        simulation_run(player->catalog->simulation, timed, accesses, exit->next_pc);
}

HOT_INLINE bool run(struct player *player, uint64_t index)
{
    struct block_history *block = expected_block(player);
    if (unlikely(!block || index >= block->exit_count))
        return false;
    const struct exit *exit = model_leave(&player->stage.entered->course, block, (uint32_t)index);
    const struct block_history *next = model_block(&player->model, exit->follower);
    if (likely(next)) {
        __builtin_prefetch(next->sites);
        timed_block_prefetch(next->owner);
    }
    if (unlikely(!take_accesses(player, block->sites, block->site_count)))
        return false;
    if (unlikely(block->is_mismatched || exit->instructions < block->instruction_count))
        run_slowly(player, block, exit);
    else
        simulation_run(player->catalog->simulation, block->owner, player->accesses, exit->next_pc);
    return true;
}

static bool transfer(struct player *player, bool is_store)
{
    if (!player->stage.entered || !take_accesses(player, &player->model.transfers[is_store], 1))
        return false;
    simulation_transfer(player->catalog->simulation, player->accesses[0], is_store);
    return true;
}

/* `fixed` holds one that is given by its cycle. */
static const struct moment *take_moment(struct player *player, struct moment *fixed)
{
    uint64_t age = take(player);
    if (age)
        return stage_moment(&player->stage, age);
    uint64_t cycle = take(player);
    *fixed = (struct moment){0};
    for (size_t i = 0; i < G_N_ELEMENTS(fixed->cycles); i++)
        fixed->cycles[i] = cycle;
    return cycle <= MAX_CYCLE ? fixed : NULL;
}

static bool play_entry(struct player *player, enum entry_kind kind)
{
    struct entry_shape shape = entry_shapes[kind];
    struct journal_entry entry = {.kind = kind};
    struct moment fixed;
    for (size_t i = 0; i < shape.field_count; i++)
        entry.fields[i] = take(player);
    return (!shape.has_moment || (entry.moment = take_moment(player, &fixed))) &&
           (!shape.has_text || (entry.text = take_text(player))) &&
           stage_act(&player->stage, &entry);
}

static bool play_other(struct player *player, unsigned opcode)
{
    switch (opcode) {
    case OPCODE_FAR_RUN:
        return run(player, OPCODE_FAR_RUN + take(player));
    case OPCODE_EXPECT:
        return expect(player);
    case OPCODE_NEW_EXIT:
        return add_exit(player);
    case OPCODE_NEW_BLOCK:
        return add_block(player);
    case OPCODE_DROP_BLOCK:
        return drop_block(player, model_last_dropped(&player->model) + unfold_sign(take(player)));
    case OPCODE_NEW_TEXT:
        return add_text(player);
    case OPCODE_LOAD:
    case OPCODE_STORE:
        return transfer(player, opcode == OPCODE_STORE);
    default:
        return opcode - OPCODE_ENTRY < ENTRY_KIND_COUNT &&
               play_entry(player, opcode - OPCODE_ENTRY);
    }
}

static bool split(struct player *player, GByteArray *part)
{
    uint32_t sizes[STREAM_COUNT];
    unsigned length = part->len;
    memset(g_byte_array_set_size(part, length + PADDING_BYTES)->data + length, 0, PADDING_BYTES);
    struct cursor whole = {part->data, part->data + length, false};
    memcpy(sizes, part->data, sizeof sizes);
    take_bytes(&whole, sizeof sizes);
    for (size_t i = 0; i < STREAM_COUNT; i++) {
        const uint8_t *start = take_bytes(&whole, sizes[i]);
        player->streams[i] = (struct cursor){start, whole.at, false};
    }
    return !whole.has_overrun && whole.at == whole.end;
}

bool player_play(struct player *player, GByteArray *part)
{
    if (!split(player, part))
        return false;
    for (struct cursor *control = &player->streams[STREAM_CONTROL]; control->at < control->end;) {
        unsigned opcode = *control->at++;
        if (!(likely(opcode < OPCODE_FAR_RUN) ? run(player, opcode) : play_other(player, opcode)))
            return false;
    }
    for (size_t i = 0; i < STREAM_COUNT; i++)
        if (player->streams[i].has_overrun || player->streams[i].at != player->streams[i].end)
            return false;
    return true;
}
