#include "core/op_cache.h"

#include "predict/predictor.h"

/* From the key of one entry of a window to the next: another set, and a tag of its own. */
#define NEXT_ENTRY ((UINT64_C(1) << 48) + 1021)

bool op_cache_init(struct op_cache *cache, const struct machine *machine, unsigned window_shift)
{
    const struct front_spec *spec = &machine->front;
    *cache = (struct op_cache){
        .entry_slots = spec->op_cache.entry_slots,
        .switch_ticks = spec->op_cache.entries ? spec->op_cache.switch_cycles * TICKS_PER_CYCLE : 0,
        .slot_ticks = spec->decode.width ? TICKS_PER_CYCLE / spec->decode.width : 0,
        .bytes_per_cycle = spec->decode.bytes_per_cycle,
        .window_shift = window_shift,
    };
    table_init(&cache->entries, spec->op_cache.entries, spec->op_cache.ways);
    return spec->op_cache.entries || spec->decode.width || spec->decode.bytes_per_cycle;
}

void op_cache_free(struct op_cache *cache)
{
    table_free(&cache->entries);
}

uint64_t op_cache_enter(struct op_cache *cache, uint64_t address, bool has_jumped, uint64_t tick)
{
    uint64_t window = address >> cache->window_shift, first = window << cache->window_shift;
    if (cache->is_decoding && cache->bytes_per_cycle && !has_jumped &&
        window == (cache->address >> cache->window_shift) + 1)
        tick = max_u64(tick, cache->start_tick + (first - cache->address) * TICKS_PER_CYCLE /
                                                     cache->bytes_per_cycle);
    cache->address = address;
    cache->start_tick = max_u64(tick, cache->free_tick);
    cache->key = window + ((address - first) << 56);
    cache->room = 0;
    return cache->start_tick;
}

/* Whether the cache has the window's next `slots`. It does afterwards. */
static bool visit(struct op_cache *cache, uint32_t slots)
{
    if (!cache->entries.entries)
        return false;
    bool is_held = !cache->room || !cache->is_decoding;
    for (cache->room -= slots; cache->room < 0; cache->room += cache->entry_slots) {
        if (!table_lookup(&cache->entries, cache->key)) {
            table_insert(&cache->entries, cache->key, NULL);
            is_held = false;
        }
        cache->key += NEXT_ENTRY;
    }
    return is_held;
}

uint64_t op_cache_deliver(struct op_cache *cache, uint32_t slots, uint64_t tick)
{
    if (!slots)
        return tick;
    bool was_decoding = cache->is_decoding;
    cache->is_decoding = slots >= SLOTS_UNCACHED || !visit(cache, slots);
    slots %= SLOTS_UNCACHED;
    tick = max_u64(tick, cache->free_tick);
    if (cache->is_decoding) {
        tick += was_decoding ? 0 : cache->switch_ticks;
        cache->free_tick = tick + (uint64_t)slots * cache->slot_ticks;
    }
    return tick;
}
