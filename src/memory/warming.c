#include "memory/warming.h"

enum { HOST_LINE_BYTES = 64, KEPT_BITS = LINE_DIRTY | LINE_SHARED };

static uint32_t take_out(struct entry *entry)
{
    uint32_t bits = entry ? entry->value & KEPT_BITS : 0;
    if (entry)
        *entry = (struct entry){0};
    return bits;
}

static uint32_t take_from_above(const struct cache *cache, uint64_t line)
{
    uint32_t bits = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(cache->above) && cache->above[i]; i++)
        bits |= take_out(table_peek(cache->above[i]->tags, line)) |
                take_from_above(cache->above[i], line);
    return bits & LINE_DIRTY;
}

static void hand_down(struct cache *cache, uint64_t line, uint32_t bits);

static struct entry *place(struct cache *cache, uint64_t line, uint32_t bits)
{
    struct entry victim;
    struct entry *entry = table_insert(cache->tags, line, &victim);
    entry->value = cache->new_line_bits | bits;
    if (!victim.tag)
        return entry;
    for (const struct cache *view = cache; cache->inclusion == INCLUSION_INCLUSIVE;) {
        victim.value |= take_from_above(view, victim.tag - 1);
        if ((view = view->peer) == cache)
            break;
    }
    if (victim.value & LINE_DIRTY || cache->next->inclusion == INCLUSION_VICTIM)
        hand_down(cache->next, victim.tag - 1, victim.value & KEPT_BITS);
    return entry;
}

/* The same as a write from the level above, or the gift of its victim. */
static void hand_down(struct cache *cache, uint64_t line, uint32_t bits)
{
    if (cache->level == LEVEL_DRAM)
        return;
    bool is_dirty = bits & LINE_DIRTY;
    struct entry *entry = table_peek(cache->tags, line);
    if (!entry && (cache->write_allocate || !is_dirty))
        entry = place(cache, line, 0);
    if (entry)
        entry->value |=
            bits & ((cache->write_through ? 0 : LINE_DIRTY) | (cache->sharers ? LINE_SHARED : 0));
    if (is_dirty && (!entry || cache->write_through))
        hand_down(cache->next, line, bits);
}

static struct entry *hold(struct cache *cache, uint64_t line);

/* For the level above. Returns the bits that come with the line. */
static uint32_t supply(struct cache *cache, uint64_t line)
{
    if (cache->level == LEVEL_DRAM)
        return 0;
    if (cache->inclusion != INCLUSION_VICTIM)
        return hold(cache, line)->value & LINE_SHARED;
    struct entry *entry = table_peek(cache->tags, line);
    return entry ? take_out(entry) : supply(cache->next, line);
}

static struct entry *hold(struct cache *cache, uint64_t line)
{
    struct entry *entry = table_lookup(cache->tags, line);
    if (!entry)
        return place(cache, line, supply(cache->next, line));
    entry->value &= ~(uint32_t)LINE_PREFETCHED;
    return entry;
}

void warming_read(struct cache *cache, uint64_t line)
{
    if (cache->level != LEVEL_DRAM)
        hold(cache, line);
}

/* Marks the copies in the caches that `memory` does not have in common with `other`, which may be
 * NULL, and returns whether there were any. */
static bool mark_shared(struct memory *memory, const struct memory *other, uint64_t line)
{
    bool has_copy = false;
    const struct cache *theirs = other ? &other->l1d : NULL;
    for (struct cache *cache = &memory->l1d; cache->sharers; cache = cache->next) {
        if (theirs && theirs->tags == cache->tags)
            break;
        theirs = theirs ? theirs->next : NULL;
        struct entry *entry = table_peek(cache->tags, line);
        if (entry)
            entry->value = (entry->value & ~(uint32_t)(LINE_DIRTY | LINE_FORWARD)) | LINE_SHARED;
        has_copy |= entry != NULL;
    }
    return has_copy;
}

/* After a read: the cores that have the line now share it. */
static void share(struct memory *memory, uint64_t line)
{
    enum { WORDS = MACHINE_MAX_CORES / 64 };
    struct coherence *coherence = &memory->chip->coherence;
    uint64_t region = line >> coherence->region_shift;
    if (region >= coherence->users->len)
        g_array_set_size(coherence->users, (unsigned)region + 1);
    uint64_t *users = &g_array_index(coherence->users, uint64_t, region * WORDS);
    users[memory->core / 64] |= UINT64_C(1) << memory->core % 64;
    bool has_sharers = false;
    for (size_t word = 0; word < WORDS; word++) {
        for (uint64_t left = users[word]; left; left &= left - 1) {
            struct memory *other = memory->chip->memories[word * 64 + __builtin_ctzll(left)];
            has_sharers |= other != memory && mark_shared(other, memory, line);
        }
    }
    if (has_sharers)
        mark_shared(memory, NULL, line);
}

static void serve(struct memory *memory, struct waiting_line *use)
{
    struct cache *cache = g_steal_pointer(&use->cache);
    if (!cache)
        return;
    struct agent *agent = cache->agent;
    const struct entry *own = agent ? table_peek(cache->tags, use->line) : NULL;
    bool must_ask = agent && (!own || (use->is_store && own->value & LINE_SHARED));
    if (!use->is_store || cache->write_allocate)
        hold(cache, use->line);
    if (must_ask && use->is_store)
        coherence_clear(agent, use->line);
    else if (must_ask)
        share(memory, use->line);
    if (use->is_store)
        hand_down(cache, use->line, LINE_DIRTY);
}

static void prefetch_sets(const struct cache *cache, uint64_t line)
{
    for (; cache->level != LEVEL_DRAM; cache = cache->next) {
        const struct table *tags = cache->tags;
        const char *set =
            (const char *)&tags->entries[table_set_index(tags->sets, line) * tags->ways];
        size_t bytes = MIN(tags->ways, 16) * sizeof *tags->entries;
        for (size_t offset = 0; offset < bytes; offset += HOST_LINE_BYTES)
            __builtin_prefetch(set + offset);
    }
}

void warming_forget_uses(struct warming *warming)
{
    warming->code = warming->data = (struct recent_uses){0};
}

void warming_end(struct warming *warming)
{
    for (size_t i = 0; i < WAITING_LINES; i++)
        serve(warming->memory, &warming->waiting[warming->turn++ % WAITING_LINES]);
}

struct warming *warming_begin(struct memory *memory, bool reaches_first_level)
{
    if (!memory->mmu.warming)
        memory->mmu.warming = g_new0(struct warming, 1);
    struct warming *warming = memory->mmu.warming;
    warming->memory = memory;
    warming->line_shift = memory->mmu.line_shift;
    uint32_t lines = CLAMP(memory->l1d.lines.sets * memory->l1d.lines.ways, 1, RECENT_LINES);
    /* Where it stands in front of the real first level, that must still see what is reused. */
    warming->line_mask = ((1U << floor_log2(lines)) - 1) >> (reaches_first_level ? 2 : 0);
    warming->reaches_first_level = reaches_first_level;
    warming_forget_uses(warming);
    return warming;
}

static uint64_t translate(struct mmu *mmu, bool is_code, uint64_t line, bool is_store)
{
    struct warming *warming = mmu->warming;
    unsigned shift = mmu->page_shift - mmu->line_shift;
    uint64_t page = line >> shift;
    __auto_type recent = &(is_code ? &warming->code : &warming->data)->pages[page % RECENT_PAGES];
    if (recent->page != page + 1) {
        recent->page = page + 1;
        recent->frame = mmu_warm(mmu, is_code ? &mmu->instruction : &mmu->data, page, is_store);
    }
    return line + ((recent->frame - page) << shift);
}

static void use_line(struct warming *warming, bool is_code, uint64_t line, bool is_store)
{
    struct memory *memory = warming->memory;
    uint64_t *recent =
        &(is_code ? &warming->code : &warming->data)->lines[line & warming->line_mask];
    if ((*recent | !is_store) == (line << 1 | 1))
        return;
    *recent = line << 1 | is_store;
    if (memory->is_ideal)
        return;
    line = translate(&memory->mmu, is_code, line, is_store);
    struct cache *first = is_code ? &memory->l1i : &memory->l1d;
    struct cache *cache = warming->reaches_first_level ? first : first->next;
    if (first->is_perfect || cache->level == LEVEL_DRAM)
        return;
    prefetch_sets(first->next, line);
    struct waiting_line *waiting = &warming->waiting[warming->turn++ % WAITING_LINES];
    serve(memory, waiting);
    *waiting = (struct waiting_line){cache, line, is_store};
}

void warming_use_slowly(struct warming *warming, enum use use, uint64_t address, uint32_t bytes)
{
    uint64_t last = (address + bytes - 1) >> warming->line_shift;
    for (uint64_t line = address >> warming->line_shift; use != USE_PREFETCH && line <= last;
         line++)
        use_line(warming, use == USE_FETCH, line, use == USE_STORE);
}
