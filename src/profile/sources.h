/* sources.h: the source line of each instruction, from DWARF, with what was inlined. */
#pragma once

#include <elfutils/libdwfl.h>
#include <stdint.h>

/* The path is interned, and NULL if the line is not known. */
struct source_line {
    const char *path;
    uint32_t number;
};

struct source_place {
    struct source_line own;       /* the innermost that is in no system header */
    struct source_line innermost; /* what the line table says */
    struct source_line outermost; /* in the function itself, outside all that was inlined */
    const char *inlined;          /* the function that holds `own`, if it was inlined; interned */
};

struct sources;

/* `module` may be NULL, or have no lines. */
struct sources *sources_open(Dwfl_Module *module);
void sources_close(struct sources *sources);

struct source_place sources_find(struct sources *sources, uint64_t address);
