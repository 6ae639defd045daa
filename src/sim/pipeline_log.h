/* pipeline_log.h: the passage of the region's first instructions through one thread's pipeline. */
#pragma once

#include "core/core.h"
#include "profile/rows.h"

enum { LOG_MAX_PRODUCERS = 6 };

struct logged_instruction {
    struct instruction_result code; /* without its source or costs */
    const struct function *function;
    uint64_t fetch, dispatch, issue, complete, retire; /* 0 until its first micro-op is seen */
    uint8_t cause;                                     /* enum cause: of its completion's time */
    bool is_mispredicted;
    uint32_t producers[LOG_MAX_PRODUCERS]; /* of its registers, counted from 1; then zeros */
};

struct pipeline_log {
    GArray *instructions;
    uint32_t limit;
    uint32_t thread; /* the first that was counted, or 0 */
    uint32_t first;  /* the index of the latest block's first instruction */
    uint32_t writers[CORE_REG_COUNT];
};

struct pipeline_log *pipeline_log_new(uint32_t limit);
void pipeline_log_free(struct pipeline_log *log);

bool pipeline_log_wants(const struct pipeline_log *log, uint32_t thread);

/* The first `count` instructions of a block that lies at `address` in its file are about to run. */
void pipeline_log_block(struct pipeline_log *log, uint32_t thread, const struct block *block,
                        uint32_t count, const struct function *function, uint64_t address);
void pipeline_log_op(struct pipeline_log *log, uint32_t instruction, const struct op *op,
                     const struct op_times *times);
void pipeline_log_end_block(struct pipeline_log *log, bool was_mispredicted);
