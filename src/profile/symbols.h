/* symbols.h: the functions and variables that an ELF file names. */
#pragma once

#include "profile/sources.h"

#include <stdbool.h>

struct symbols;

/* Never fails: a file that cannot be read simply has no functions. */
struct symbols *symbols_open(const char *path);
void symbols_close(struct symbols *symbols);

/* Identifies the function at `offset`; equal keys mean the same function. */
uint64_t symbols_find(const struct symbols *symbols, uint64_t offset);

/* The demangled name; "file+0x1234" for a stripped function. The caller frees it. */
char *symbols_name(const struct symbols *symbols, uint64_t key);

bool symbols_is_named(const struct symbols *symbols, uint64_t key);

/* The function's address, or 0. */
uint64_t symbols_start(const struct symbols *symbols, uint64_t key);

struct source_place symbols_source(struct symbols *symbols, uint64_t offset);

/* The address that the file gives to the byte at `offset`. */
bool symbols_address(const struct symbols *symbols, uint64_t offset, uint64_t *address);

/* What the loader added to the file's addresses, if its code at `offset` is mapped at `start`. */
bool symbols_bias(const struct symbols *symbols, uint64_t start, uint64_t offset, uint64_t *bias);

/* The variable that holds `address`, and where it starts; or NULL. The caller frees it. */
char *symbols_variable_at(const struct symbols *symbols, uint64_t address, uint64_t *start);

/* Its address, or 0. */
uint64_t symbols_find_variable(const struct symbols *symbols, const char *name);

/* NULL if the file could not be read, or is not the one whose symbols were saved. */
Dwfl_Module *symbols_module(const struct symbols *symbols);
