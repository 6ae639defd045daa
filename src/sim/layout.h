/* layout.h: which files lie where in one process, and which of its memory it shares. */
#pragma once

#include "profile/profile.h"

struct mapping {
    uint64_t start, end;
    struct place place; /* of its start */
};

struct layout {
    GArray *code;   /* of struct mapping; a later one hides an earlier one */
    GArray *shared; /* the same, with a number for each byte in place of the file's offset */
};

/* A copy of `parent`, or an empty one for NULL. Layouts are counted references. */
struct layout *layout_new(const struct layout *parent);
struct layout *layout_ref(struct layout *layout);
void layout_unref(struct layout *layout);

void layout_add_code(struct layout *layout, struct mapping mapping);
struct place layout_place(const struct layout *layout, uint64_t pc);

/* `object` names the range's first byte; 0 makes the range private. */
void layout_share(struct layout *layout, uint64_t address, uint64_t bytes, uint64_t object);

/* The name of the shared byte at `address`, or 0. */
uint64_t layout_find_shared(const struct layout *layout, uint64_t address);
