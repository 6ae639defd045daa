#include "sim/pipeline_log.h"

#include <string.h>

struct pipeline_log *pipeline_log_new(uint32_t limit)
{
    struct pipeline_log *log = g_new0(struct pipeline_log, 1);
    log->instructions = g_array_new(false, false, sizeof(struct logged_instruction));
    log->limit = limit;
    return log;
}

void pipeline_log_free(struct pipeline_log *log)
{
    g_array_unref(log->instructions);
    g_free(log);
}

bool pipeline_log_wants(const struct pipeline_log *log, uint32_t thread)
{
    return log->instructions->len < log->limit && (!log->thread || log->thread == thread);
}

static struct logged_instruction *logged(const struct pipeline_log *log, uint32_t index)
{
    return &g_array_index(log->instructions, struct logged_instruction, index);
}

void pipeline_log_block(struct pipeline_log *log, uint32_t thread, const struct block *block,
                        uint32_t count, const struct function *function, uint64_t address)
{
    log->thread = thread;
    log->first = log->instructions->len;
    for (const struct instruction *at = block->instructions; at < block->instructions + count;
         at++) {
        struct logged_instruction instruction = {
            .code = {.address = address + at->offset,
                     .isa = block->isa,
                     .length = MIN(at->length, INSTRUCTION_MAX_BYTES)},
            .function = function};
        memcpy(instruction.code.bytes, block->bytes + at->offset, instruction.code.length);
        g_array_append_val(log->instructions, instruction);
    }
}

static void add_producer(struct logged_instruction *instruction, uint32_t producer)
{
    for (size_t i = 0; i < LOG_MAX_PRODUCERS; i++) {
        if (!instruction->producers[i] || instruction->producers[i] == producer) {
            instruction->producers[i] = producer;
            return;
        }
    }
}

void pipeline_log_op(struct pipeline_log *log, uint32_t index, const struct op *op,
                     const struct op_times *times)
{
    uint32_t number = log->first + index + 1;
    struct logged_instruction *instruction = logged(log, number - 1);
    if (!instruction->retire) {
        instruction->fetch = times->fetch;
        instruction->dispatch = times->dispatch;
        instruction->issue = times->issue;
    }
    instruction->issue = MIN(instruction->issue, times->issue);
    instruction->cause =
        times->complete >= instruction->complete ? times->cause : instruction->cause;
    instruction->complete = MAX(instruction->complete, times->complete);
    instruction->retire = times->retire;
    for (size_t i = 0; i < UOP_SOURCES; i++)
        if (log->writers[op->sources[i]] != number)
            add_producer(instruction, log->writers[op->sources[i]]);
    for (size_t i = 0; i < UOP_DESTINATIONS; i++)
        log->writers[op->destinations[i]] = number;
}

/* The first of a fused pair has no micro-op, and passes with the second. */
void pipeline_log_end_block(struct pipeline_log *log, bool was_mispredicted)
{
    uint32_t end = log->instructions->len;
    for (uint32_t i = end; i > log->first + 1; i--) {
        struct logged_instruction *first = logged(log, i - 2), second = *logged(log, i - 1);
        second.code = first->code;
        if (!first->retire)
            *first = second;
    }
    if (end > log->first)
        logged(log, end - 1)->is_mispredicted = was_mispredicted;
    g_array_set_size(log->instructions, MIN(end, log->limit));
}
