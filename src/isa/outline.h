/* outline.h: instructions that are known only by class and registers, as in a trace.
 *
 * One is cracked into its loads, its operation, its stores and its branch, in that order and in one
 * dispatch slot, or two if it both loads and stores. A load or store class has no operation. Of a
 * load's several destinations, the last does not wait for the data if the address is made from it.
 */
#pragma once

#include "base/error.h"
#include "isa/isa.h"
#include "isa/uop.h"

enum {
    OUTLINE_SOURCES = 6,
    OUTLINE_DESTINATIONS = 3,
    OUTLINE_LOADS = 4,
    OUTLINE_STORES = 2,
    OUTLINE_MAX_LENGTH = 15,
};

/* All of an instruction that stays the same from one run to the next. It has no padding. */
struct outline {
    uint64_t pc;
    uint8_t length; /* 0 if it is not known */
    uint8_t class;  /* enum uop_class; ignored for a branch */
    uint8_t branch; /* enum branch_kind */
    uint8_t bytes;  /* width of the operation, up to 64; 0 for 8 */
    uint8_t load_count, store_count;
    uint8_t data_sources; /* a bit for each source that its addresses do not wait for */
    /* enum reg: REG_NONE, REG_FLAGS, REG_INT + 0..31, REG_VECTOR + 0..31 or REG_SPARE + 0..127 */
    uint8_t sources[OUTLINE_SOURCES], destinations[OUTLINE_DESTINATIONS];
};

bool outline_check(const struct outline *outline, GError **error);

/* The outlines must have passed the check, have lengths, and lie one after another. Only the last
 * may branch. The block's accesses are each one's loads and then its stores. */
struct block *outline_crack(const struct outline *outlines, size_t count, enum isa isa);
