#include "sim/feeder.h"

#include "memory/chip.h"
#include "sim/state.h"

#include <string.h>

enum {
    BUCKET_BITS = 16,
    MAX_KEPT_INSTRUCTIONS = 1 << 20, /* after which all blocks are forgotten */
    CALL_DEPTH = 4096,               /* the deepest return stack that a machine may have */
    KNOWN_PAGES = 1 << 14,
    SMALLEST_PAGE_SHIFT = 12,
    OUTLINE_WORDS = sizeof(struct outline) / sizeof(uint64_t),
};

/* A path that no file can have, so that no symbols are found. */
static const char nowhere[] = "/dev/null/trace";

/* The block that came next the last time. Its parts may since have been freed, and are only for
 * prefetching, which large programs gain much from. */
struct successor {
    struct fed_block *block;
    const char *timed, *bound;
};

struct fed_block {
    struct fed_block *next;    /* in its bucket */
    struct timed_block *timed; /* NULL until it runs, and again when more has been learnt of it */
    struct outline *outlines;  /* each with a length */
    uint64_t end_pc;
    uint64_t target_pc;             /* of a conditional branch; 0 until it has been taken */
    struct successor successors[2]; /* when its branch was not taken, and when it was */
    uint32_t key_words;
    uint8_t count, branch;
    bool is_length_guessed; /* of the last instruction */
    uint64_t key[];
};

/* A call that has yet to return. */
struct open_call {
    struct fed_block *block; /* NULL unless its length was guessed */
    uint64_t end_pc;         /* as the machines were told */
};

struct feeder {
    struct simulation *simulation;
    struct space *space;
    struct thread *thread; /* NULL once it has ended */
    bool needs_care;       /* for every block, even within the region */
    struct successor *expected, no_successor;
    size_t kept_instructions;
    uint8_t call_lengths[2]; /* the latest that were learnt: direct, then indirect */
    uint32_t call_depth;
    struct { /* what feeder_add has gathered */
        size_t count, access_count;
        bool is_taken;
        uint64_t target;
        union {
            struct outline outlines[FEEDER_MAX_BLOCK];
            uint64_t words[FEEDER_MAX_BLOCK * OUTLINE_WORDS];
        };
        access_t accesses[FEEDER_MAX_ACCESSES];
    } pending;
    struct open_call calls[CALL_DEPTH];
    uint64_t known_pages[KNOWN_PAGES]; /* some of those that are mapped, each plus 1 */
    struct fed_block *buckets[1 << BUCKET_BITS];
};

struct feeder *feeder_new(struct machine *const *machines, size_t count,
                          struct simulation_options options)
{
    struct feeder *feeder = g_new0(struct feeder, 1);
    feeder->simulation = simulation_new(machines, count, options);
    feeder->space = space_new(feeder->simulation, NULL);
    feeder->thread = thread_new(feeder->simulation, feeder->space, &(struct moment){0});
    feeder->needs_care = feeder->simulation->stacks || feeder->simulation->log || options.journal ||
                         options.sampling.is_on;
    feeder->expected = &feeder->no_successor;
    feeder->call_lengths[0] = feeder->call_lengths[1] = 4;
    thread_place(feeder->simulation, feeder->thread, 0);
    thread_enter(feeder->simulation, feeder->thread);
    return feeder;
}

static void unbind(struct feeder *feeder, struct fed_block *block)
{
    if (block->timed)
        simulation_drop_block(feeder->simulation, g_steal_pointer(&block->timed));
}

static void forget_blocks(struct feeder *feeder)
{
    for (size_t i = 0; i < G_N_ELEMENTS(feeder->buckets); i++) {
        for (struct fed_block *block; (block = feeder->buckets[i]);) {
            feeder->buckets[i] = block->next;
            unbind(feeder, block);
            g_free(block->outlines);
            g_free(block);
        }
    }
    for (size_t i = 0; i < CALL_DEPTH; i++)
        feeder->calls[i].block = NULL;
    feeder->kept_instructions = 0;
    *(feeder->expected = &feeder->no_successor) = (struct successor){0};
}

static void end_thread(struct feeder *feeder)
{
    thread_leave(feeder->simulation, feeder->thread);
    thread_end(feeder->simulation, g_steal_pointer(&feeder->thread));
    forget_blocks(feeder);
    space_free(feeder->simulation, feeder->space);
}

void feeder_free(struct feeder *feeder)
{
    if (feeder->thread)
        end_thread(feeder);
    simulation_free(feeder->simulation);
    g_free(feeder);
}

static void map_page(struct feeder *feeder, uint64_t address)
{
    for (size_t i = 0; i < feeder->simulation->count; i++) {
        struct pages *pages = &feeder->simulation->instances[i].chip->pages;
        if (!pages_frame(pages, address >> pages->page_shift))
            pages_map(pages, address >> pages->page_shift);
    }
}

/* Ahead of its first use, which would fault. */
HOT_INLINE void keep_mapped(struct feeder *feeder, uint64_t address)
{
    uint64_t page = address >> SMALLEST_PAGE_SHIFT;
    uint64_t *known = &feeder->known_pages[page % KNOWN_PAGES];
    if (unlikely(*known != page + 1)) {
        *known = page + 1;
        map_page(feeder, address);
    }
}

HOT_INLINE size_t bucket_of(struct fed_key key)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < key.count; i++)
        hash = (hash << 7 | hash >> 57) + key.words[i];
    return hash * HASH_MULTIPLIER >> (64 - BUCKET_BITS);
}

HOT_INLINE bool has_key(const struct fed_block *block, struct fed_key key)
{
    return block->key_words == key.count &&
           !memcmp(block->key, key.words, key.count * sizeof *key.words);
}

struct fed_block *feeder_find(const struct feeder *feeder, struct fed_key key)
{
    struct fed_block *block = feeder->expected->block;
    if (likely(block && has_key(block, key)))
        return block;
    block = feeder->buckets[bucket_of(key)];
    while (block && !has_key(block, key))
        block = block->next;
    return block;
}

static bool is_call(enum branch_kind branch)
{
    return branch == BRANCH_CALL || branch == BRANCH_INDIRECT_CALL;
}

static uint8_t *call_length(struct feeder *feeder, enum branch_kind branch)
{
    return &feeder->call_lengths[branch == BRANCH_INDIRECT_CALL];
}

static void set_last_length(struct fed_block *block, uint8_t length)
{
    struct outline *last = &block->outlines[block->count - 1];
    last->length = length;
    block->end_pc = last->pc + length;
}

struct fed_block *feeder_define(struct feeder *feeder, struct fed_key key,
                                const struct outline *outlines, size_t count)
{
    if (feeder->kept_instructions >= MAX_KEPT_INSTRUCTIONS)
        forget_blocks(feeder);
    feeder->kept_instructions += count;
    const struct outline *last = &outlines[count - 1];
    struct fed_block **bucket = &feeder->buckets[bucket_of(key)];
    struct fed_block *block = g_malloc(sizeof *block + key.count * sizeof *key.words);
    *block = (struct fed_block){.next = *bucket,
                                .outlines = g_memdup2(outlines, count * sizeof *outlines),
                                .key_words = (uint32_t)key.count,
                                .count = (uint8_t)count,
                                .branch = last->branch,
                                .is_length_guessed = !last->length};
    memcpy(block->key, key.words, key.count * sizeof *key.words);
    for (size_t i = 0; i < count; i++) {
        block->outlines[i].pc = access_address(outlines[0].pc) + (outlines[i].pc - outlines[0].pc);
        if (i + 1 < count)
            block->outlines[i].length = (uint8_t)(outlines[i + 1].pc - outlines[i].pc);
    }
    set_last_length(block, last->length            ? last->length
                           : is_call(last->branch) ? *call_length(feeder, last->branch)
                                                   : 1);
    return *bucket = block;
}

static void bind(struct feeder *feeder, struct fed_block *block)
{
    enum isa isa = feeder->simulation->instances[0].machine->isa;
    struct block *cracked = outline_crack(block->outlines, block->count, isa);
    if (block->branch == BRANCH_CONDITIONAL) /* forwards, until it is seen to go elsewhere */
        cracked->target_pc = block->target_pc ? block->target_pc : block->end_pc;
    keep_mapped(feeder, cracked->pc);
    keep_mapped(feeder, cracked->end_pc - 1);
    block->timed = simulation_add_block(
        feeder->simulation, cracked, (struct place){g_intern_static_string(nowhere), cracked->pc});
}

/* Returns the address that the machines are to see: the one they were told of, if the return goes
 * to just after its call. */
static uint64_t follow_return(struct feeder *feeder, uint64_t next_pc)
{
    struct open_call *call = &feeder->calls[--feeder->call_depth % CALL_DEPTH];
    struct fed_block *block = g_steal_pointer(&call->block);
    uint64_t pc = block ? block->outlines[block->count - 1].pc : 0;
    if (!block || !feeder_may_follow(pc, next_pc))
        return next_pc;
    if (block->is_length_guessed && next_pc != block->end_pc) {
        set_last_length(block, *call_length(feeder, block->branch) = (uint8_t)(next_pc - pc));
        unbind(feeder, block);
    }
    block->is_length_guessed = false;
    return call->end_pc;
}

HOT_INLINE void look_ahead(struct feeder *feeder, struct fed_block *block, bool is_taken)
{
    enum { LINE = 64 };
    *feeder->expected = (struct successor){block, (const char *)&block->timed->pc,
                                           (const char *)block->timed->machines[0].bound};
    const struct successor *next = feeder->expected = &block->successors[is_taken];
    if (!next->block)
        return;
#pragma GCC unroll 3
    for (size_t offset = 0; offset < 3 * (size_t)LINE; offset += LINE) {
        __builtin_prefetch((const char *)next->block + offset);
        __builtin_prefetch(next->bound + offset);
    }
    __builtin_prefetch(next->timed);
    __builtin_prefetch(next->timed + LINE);
}

/* With one thread and no markers, only its limit can end the region once it has begun. */
HOT_INLINE void choose_care(const struct feeder *feeder)
{
    struct simulation *simulation = feeder->simulation;
    uint64_t counted = simulation->instructions - simulation->region.uncounted_instructions;
    simulation->is_careful = feeder->needs_care | !feeder->thread->is_counted |
                             (counted > simulation->options.region.max - 1);
}

void feeder_run(struct feeder *feeder, struct fed_block *block, const access_t *accesses,
                bool is_taken, uint64_t next_pc)
{
    next_pc = access_address(next_pc);
    if (block->branch == BRANCH_CONDITIONAL) {
        if (unlikely(!block->target_pc && is_taken && next_pc)) {
            block->target_pc = next_pc;
            if (next_pc < block->end_pc)
                unbind(feeder, block);
        }
        next_pc = choose(is_taken, next_pc, block->end_pc);
    } else if (block->branch == BRANCH_RETURN) {
        next_pc = follow_return(feeder, next_pc);
    } else if (is_call(block->branch)) {
        feeder->calls[feeder->call_depth++ % CALL_DEPTH] =
            (struct open_call){block->is_length_guessed ? block : NULL, block->end_pc};
    }
    if (unlikely(!block->timed))
        bind(feeder, block);
    look_ahead(feeder, block, is_taken);
    choose_care(feeder);
    for (size_t i = 0; i < block->timed->access_count; i++) {
        keep_mapped(feeder, access_address(accesses[i]));
        keep_mapped(feeder, access_address(accesses[i]) + access_bytes(accesses[i]) - 1);
    }
    simulation_run(feeder->simulation, block->timed, accesses, next_pc);
}

static void run_pending(struct feeder *feeder, uint64_t next_pc)
{
    __auto_type pending = &feeder->pending;
    struct fed_key key = {pending->words, pending->count * OUTLINE_WORDS};
    struct fed_block *block = feeder_find(feeder, key);
    feeder_run(feeder,
               block ? block : feeder_define(feeder, key, pending->outlines, pending->count),
               pending->accesses, pending->is_taken, pending->target ? pending->target : next_pc);
    pending->count = pending->access_count = 0;
}

static bool check_accesses(const struct fed_access *accesses, size_t count, GError **error)
{
    for (size_t i = 0; i < count; i++)
        if (accesses[i].bytes - 1 >= ACCESS_MAX_BYTES)
            return fail(error, "a load or store has 1 to %d bytes, not %u", ACCESS_MAX_BYTES,
                        accesses[i].bytes);
    return true;
}

static void add_accesses(struct feeder *feeder, const struct fed_access *accesses, size_t count)
{
    for (size_t i = 0; i < count; i++)
        feeder->pending.accesses[feeder->pending.access_count++] =
            access_make(accesses[i].address, accesses[i].bytes);
}

static bool continues(const struct outline *last, uint64_t pc)
{
    return last->branch == BRANCH_NONE &&
           (last->length ? pc == last->pc + last->length : feeder_may_follow(last->pc, pc));
}

bool feeder_add(struct feeder *feeder, const struct fed_instruction *instruction, GError **error)
{
    const struct outline *outline = &instruction->outline;
    __auto_type pending = &feeder->pending;
    if (!outline_check(outline, error) ||
        !check_accesses(instruction->loads, outline->load_count, error) ||
        !check_accesses(instruction->stores, outline->store_count, error))
        return false;
    if (pending->count && (pending->count == FEEDER_MAX_BLOCK ||
                           !continues(&pending->outlines[pending->count - 1], outline->pc)))
        run_pending(feeder, outline->pc);
    pending->outlines[pending->count++] = *outline;
    pending->is_taken = instruction->is_taken;
    pending->target = instruction->target;
    add_accesses(feeder, instruction->loads, outline->load_count);
    add_accesses(feeder, instruction->stores, outline->store_count);
    return true;
}

void feeder_flush(struct feeder *feeder)
{
    if (feeder->pending.count)
        run_pending(feeder, 0);
}

void feeder_pass(struct feeder *feeder, uint64_t count)
{
    feeder->simulation->instructions += count;
    feeder->simulation->region.uncounted_instructions += count;
    feeder->simulation->region.skimmed_instructions += count;
    feeder->thread->uncounted_instructions += count;
}

uint64_t feeder_instructions(const struct feeder *feeder)
{
    return simulation_instructions(feeder->simulation);
}

uint64_t feeder_cycles(const struct feeder *feeder, size_t machine)
{
    return thread_moment(feeder->simulation, feeder->thread).cycles[machine];
}

struct results *feeder_finish(struct feeder *feeder, const char *name)
{
    feeder_flush(feeder);
    feeder->space->program = g_intern_string(name);
    end_thread(feeder);
    struct results *results = results_new((char *[]){(char *)name, NULL});
    results->isa = isa_name(feeder->simulation->instances[0].machine->isa);
    simulation_finish(feeder->simulation, results);
    return results;
}
