/* history.h: the path of taken branches, and hashes of its most recent part.
 *
 * Keeping the hash of every prefix makes the hash of any window one multiply and one subtract,
 * so recording a branch costs the same however many tables read the history.
 */
#pragma once

#include "base/arith.h"
#include "machine/machine.h"

enum { HISTORY_RING = 1024 };
_Static_assert((int)HISTORY_RING > (int)MACHINE_MAX_HISTORY, "the ring holds the longest window");

#define HISTORY_BASE UINT64_C(0xd6e8feb86659fd93)

struct history {
    uint64_t latest;
    size_t position;                     /* of the latest; older prefixes follow it */
    uint64_t prefixes[2 * HISTORY_RING]; /* the ring twice over, so that reads need not wrap */
};

struct history_window {
    uint64_t scale; /* cancels the prefix before the window */
    size_t length;
};

/* One window for each table, with geometrically growing lengths. */
void history_windows_init(struct history_window *windows, const struct history_tables_spec *spec);

HOT_INLINE void history_record(struct history *history, uint64_t pc, uint64_t target)
{
    history->latest = history->latest * HISTORY_BASE + (pc << 16 ^ target);
    history->position = (history->position - 1) % HISTORY_RING;
    history->prefixes[history->position] = history->latest;
    history->prefixes[history->position + HISTORY_RING] = history->latest;
}

/* Mixes the window with a branch's address. The high bits are the well-mixed ones. */
HOT_INLINE uint64_t history_hash(const struct history *history, struct history_window window,
                                 uint64_t pc)
{
    const uint64_t *recent = &history->prefixes[history->position];
    uint64_t older = recent[window.length];
    return (history->latest * HISTORY_BASE + pc) * HASH_MULTIPLIER - older * window.scale;
}

/* An index below `count`, from a hash's high bits. */
HOT_INLINE uint64_t hash_below(uint64_t hash, uint64_t count)
{
    return (hash >> 32) * count >> 32;
}
