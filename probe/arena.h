/* arena.h: memory for trials, taken only as far as the process's limits leave room for it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };

struct arena {
    char *bytes; /* aligned for huge pages, and untouched; NULL if there was no room */
    size_t size;
};

/* The most, from `wanted` down by halves to `least`, that fits the address-space limit, the control
 * group's limit and the free memory. Huge pages are asked for, or else forbidden. */
struct arena arena_take(size_t wanted, size_t least, bool huge);
void arena_give_back(struct arena arena);
