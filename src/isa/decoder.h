/* decoder.h: machine code to blocks of micro-ops. */
#pragma once

#include "base/error.h"
#include "isa/isa.h"
#include "isa/uop.h"

#include <stddef.h>

struct decoder;

struct decoder *decoder_new(enum isa isa, GError **error);
void decoder_free(struct decoder *decoder);

/* The class of the main work of the opcode that LLVM calls so. */
enum uop_class decoder_class_of(const struct decoder *decoder, const char *opcode);

/* Cracks `count` instructions that lie one after another in `bytes`. The block's opcode names
 * live as long as the program. */
struct block *decoder_crack(struct decoder *decoder, uint64_t pc, const uint8_t *bytes,
                            const uint8_t *lengths, size_t count);

/* A block of no instructions that loads or stores `bytes`: one step of a string instruction, or
 * of any other that makes more accesses than it has micro-ops for. A store's data is the last
 * such load's. */
struct block *block_new_transfer(bool is_store, uint8_t bytes);

void block_free(struct block *block);
