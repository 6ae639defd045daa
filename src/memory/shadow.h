/* shadow.h: a fully associative LRU cache beside a real one, which tells why that one missed. */
#pragma once

#include <stdint.h>

/* X(id, JSON key and label) */
#define MISS_KINDS(X)                                                   \
    X(COMPULSORY, "compulsory") /* the cache has never held the line */ \
    X(CAPACITY, "capacity")     /* the shadow has lost it too */        \
    X(CONFLICT, "conflict")     /* the shadow still has it */           \
    X(COHERENCE, "coherence")   /* another core took it */

enum miss_kind {
#define X(id, key) MISS_##id,
    MISS_KINDS(X)
#undef X
        MISS_KIND_COUNT
};

struct shadow;

struct shadow *shadow_new(uint32_t lines);
void shadow_free(struct shadow *shadow);

/* What a miss of the real cache would be. */
enum miss_kind shadow_kind(const struct shadow *shadow, uint64_t line);

/* The real cache has the line, and has just used it. */
void shadow_use(struct shadow *shadow, uint64_t line);

/* If the shadow has the line, it loses it, and the next miss is of that kind. */
void shadow_drop(struct shadow *shadow, uint64_t line, enum miss_kind kind);
