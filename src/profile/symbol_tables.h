/* symbol_tables.h: what symbols.c reads from a file, and saved_symbols.c from a trace. */
#pragma once

#include "profile/symbols.h"

#include <glib.h>

#define NO_FUNCTION UINT64_MAX

struct segment {
    uint64_t offset, bytes, address;
    bool is_code;
};

struct symbol {
    uint64_t start, end;
    const char *name; /* NULL if only the unwind table knows it */
    bool is_sized, is_weak;
};

struct symbols {
    char *file_name;
    GRegex *suffix;
    Dwfl *dwfl;
    Dwfl_Module *module;
    Elf *elf;
    struct sources *sources; /* NULL until they are needed */
    GArray *segments;        /* those that are loaded */
    GArray *functions;       /* of struct symbol, sorted by start, which is unique */
    GArray *variables;       /* of struct symbol */
    GVariant *saved_lines;   /* NULL unless the tables were restored */
    GPtrArray *saved_texts;  /* likewise; interned */
};

/* Fills in the tables, if saved ones are in use. */
bool symbols_restore(struct symbols *symbols, const char *path);

struct source_place symbols_saved_source(const struct symbols *symbols, uint64_t address);
