/* pattern.h: a block's instructions as ChampSim records, without what changes from run to run. */
#pragma once

#include "champsim/record.h"

struct pattern_instruction {
    struct record_registers registers;
    uint16_t offset;
    uint16_t access_count;
};

struct pattern {
    uint32_t transferring; /* the instruction that any transfers belong to */
    uint8_t *uses;         /* for each access, a bit for each enum uop_action that makes it */
    struct pattern_instruction instructions[];
};

/* The block must still have its micro-ops. */
struct pattern *pattern_new(const struct block *block);
void pattern_free(struct pattern *pattern);
