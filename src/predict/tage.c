#include "predict/tage.h"

#include <stdlib.h>

enum { AGING_PERIOD = 1024 };

/* The counter comes first, so that a lookup need not add its offset. */
struct tage_entry {
    int8_t counter; /* -4 to 3; taken from 0 up */
    uint8_t useful; /* 0 to 3 */
    uint16_t tag;
};

struct tage_base {
    int8_t counter; /* -2 to 1 */
    uint8_t seen;   /* bit 0: not taken; bit 1: taken */
};

struct tage {
    struct cputwin_predictor direction;
    const struct history *history;
    struct tage_base *base;
    uint64_t base_mask, banks;
    uint64_t bank_entries; /* of one table in one bank */
    uint32_t table_count;
    int8_t trust_new; /* whether a fresh entry beats the shorter history's prediction */
    uint32_t failed_allocations;
    uint64_t random;
    struct history_window windows[MACHINE_MAX_HISTORY_TABLES];
    struct tage_entry entries[]; /* by bank, then by table */
};

struct place {
    struct tage_entry *entry;
    uint16_t tag;
};

HOT_INLINE struct place locate(struct tage *tage, uint64_t pc, uint32_t table)
{
    uint64_t bank = hash_below(pc * HISTORY_BASE, tage->banks);
    struct tage_entry *entries =
        &tage->entries[(bank * tage->table_count + table) * tage->bank_entries];
    uint64_t hash = history_hash(tage->history, tage->windows[table], pc);
    return (struct place){&entries[hash_below(hash, tage->bank_entries)], (uint16_t)(hash >> 24)};
}

/* When allocations keep failing, the tables are full of entries that were useful long ago. */
static void age(struct tage *tage)
{
    for (size_t i = 0; i < tage->banks * tage->table_count * tage->bank_entries; i++)
        tage->entries[i].useful >>= 1;
    tage->failed_allocations = 0;
}

static void allocate(struct tage *tage, uint64_t pc, uint32_t table, bool taken)
{
    if (table + 1 < tage->table_count && random_next(&tage->random) % 4 == 0)
        table++;
    for (; table < tage->table_count; table++) {
        struct place place = locate(tage, pc, table);
        if (!place.entry->useful) {
            *place.entry = (struct tage_entry){taken ? 0 : -1, 0, place.tag};
            tage->failed_allocations -= tage->failed_allocations > 0;
            return;
        }
        if (++tage->failed_allocations >= AGING_PERIOD)
            age(tage);
    }
}

static enum tage_confidence confidence_of(int8_t counter, bool is_tagged)
{
    int strength = abs(2 * counter + 1);
    return strength == 1                     ? TAGE_WEAK
           : strength == (is_tagged ? 7 : 3) ? TAGE_STRONG
                                             : TAGE_MIDDLING;
}

HOT_INLINE struct tage_verdict predict_from_tables(struct tage *tage, uint64_t pc, int8_t *base,
                                                   bool taken)
{
    int8_t *counters[MACHINE_MAX_HISTORY_TABLES + 1];
    counters[0] = base;
    uint32_t matches = 0;
#pragma GCC unroll 4
    for (uint32_t table = tage->table_count; table > 0; table--) {
        struct place place = locate(tage, pc, table - 1);
        counters[table] = &place.entry->counter;
        matches = 2 * matches + (place.entry->tag == place.tag);
    }
    matches = 2 * matches + 1; /* the base always matches */
    uint32_t provider = floor_log2(matches);
    bool own = *counters[provider] >= 0, prediction = own;
    if (provider) {
        struct tage_entry *entry =
            (void *)(counters[provider] - offsetof(struct tage_entry, counter));
        uint32_t alternate = floor_log2(matches ^ UINT32_C(1) << provider);
        bool shorter = *counters[alternate] >= 0;
        bool is_fresh = (entry->counter == 0 || entry->counter == -1) && !entry->useful;
        if (is_fresh && tage->trust_new < 0)
            prediction = shorter;
        if (own != shorter) {
            if (is_fresh)
                nudge(&tage->trust_new, own == taken, 8);
            entry->useful =
                (uint8_t)(own == taken ? MIN(entry->useful + 1, 3) : MAX(entry->useful - 1, 0));
        }
        if (is_fresh)
            nudge(counters[alternate], taken, alternate ? 4 : 2);
    }
    uint8_t confidence = confidence_of(*counters[provider], provider);
    nudge(counters[provider], taken, provider ? 4 : 2);
    if (own != taken && prediction != taken)
        allocate(tage, pc, provider, taken);
    return (struct tage_verdict){prediction, confidence};
}

HOT_INLINE struct tage_base *note_outcome(struct tage *tage, uint64_t pc, bool taken)
{
    struct tage_base *base = &tage->base[(pc * HASH_MULTIPLIER) >> 40 & tage->base_mask];
    base->seen |= 1 << taken;
    return base;
}

HOT_INLINE bool predict_one_way(struct tage_base *base, bool taken)
{
    bool prediction = base->counter >= 0;
    base->counter = taken ? 1 : -2;
    return prediction;
}

struct tage_verdict tage_consult(struct cputwin_predictor *direction, uint64_t pc, bool taken)
{
    struct tage *tage = (struct tage *)direction;
    struct tage_base *base = note_outcome(tage, pc, taken);
    if (base->seen == 3)
        return predict_from_tables(tage, pc, &base->counter, taken);
    return (struct tage_verdict){predict_one_way(base, taken), TAGE_ONE_WAY};
}

/* Kept out of line, so that the one-way branches do not pay for its registers. */
static __attribute__((noinline)) bool predict_two_way(struct tage *tage, uint64_t pc, bool taken,
                                                      int8_t *base)
{
    return predict_from_tables(tage, pc, base, taken).taken;
}

static bool predict(struct cputwin_predictor *direction, uint64_t pc, bool taken,
                    uint64_t target_pc)
{
    (void)target_pc;
    struct tage *tage = (struct tage *)direction;
    struct tage_base *base = note_outcome(tage, pc, taken);
    return base->seen == 3 ? predict_two_way(tage, pc, taken, &base->counter)
                           : predict_one_way(base, taken);
}

void *tage_new_after(size_t prefix_bytes, const struct machine *machine,
                     const struct history *history)
{
    const struct front_spec *spec = &machine->front;
    size_t entries = (size_t)spec->tage.tables * spec->tage.entries;
    char *block =
        g_malloc0(prefix_bytes + sizeof(struct tage) + entries * sizeof(struct tage_entry) +
                  spec->tage_base_entries * sizeof(struct tage_base));
    struct tage *tage = (struct tage *)(void *)(block + prefix_bytes);
    *tage = (struct tage){
        .direction = {.predict = predict, .destroy = g_free},
        .history = history,
        .base = (struct tage_base *)&tage->entries[entries],
        .base_mask = spec->tage_base_entries - 1,
        .banks = spec->tage_banks,
        .bank_entries = spec->tage.entries / spec->tage_banks,
        .table_count = spec->tage.tables,
    };
    for (uint32_t i = 0; i < spec->tage_base_entries; i++)
        tage->base[i].counter = -1;
    history_windows_init(tage->windows, &spec->tage);
    return block;
}

struct cputwin_predictor *tage_new(const struct machine *machine, const struct history *history)
{
    return tage_new_after(0, machine, history);
}
