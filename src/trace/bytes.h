/* bytes.h: a trace's numbers and texts. A number takes seven bits a byte, lowest first. */
#pragma once

#include "base/arith.h"

#include <glib.h>
#include <string.h>

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

/* Small numbers of either sign become small. */
static inline uint64_t fold_sign(uint64_t number)
{
    return number << 1 ^ -(number >> 63);
}

static inline uint64_t unfold_sign(uint64_t number)
{
    return number >> 1 ^ -(number & 1);
}

/* The writer sees to it that there is room. */
static inline void put_number(uint8_t **at, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *(*at)++ = (uint8_t)(number | 0x80);
    *(*at)++ = (uint8_t)number;
}

static inline void put_bytes(uint8_t **at, const void *bytes, size_t count)
{
    memcpy(*at, bytes, count);
    *at += count;
}

/* Reading past the end gives zeros, and is remembered. */
struct cursor {
    const uint8_t *at, *end;
    bool has_overrun;
};

/* NULL if there are too few. */
static inline const uint8_t *take_bytes(struct cursor *cursor, uint64_t count)
{
    if (count > (uint64_t)(cursor->end - cursor->at)) {
        cursor->has_overrun = true;
        return NULL;
    }
    cursor->at += count;
    return cursor->at - count;
}

static inline uint64_t take_number(struct cursor *cursor)
{
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && cursor->at < cursor->end; shift += 7) {
        uint8_t byte = *cursor->at++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    cursor->has_overrun = true;
    return 0;
}
