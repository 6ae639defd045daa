/* writer.c: a journal that writes the first thread's instructions as ChampSim records. */
#include "champsim/champsim.h"
#include "champsim/output.h"
#include "champsim/pattern.h"

#include <inttypes.h>

enum { FIRST_THREAD = 1, NOTABLE_LOSS = 1000 /* one access in so many records */ };

struct writer {
    struct journal journal;
    struct record_output *output;
    uint64_t skip;
    uint64_t instructions, other_instructions; /* of the first thread, and of the others */
    uint64_t records, max_records, lost_accesses;

    /* The latest block's records wait for its transfers. */
    GArray *waiting;
    int64_t transferring; /* which of them takes those; negative if it is not to be written */
    bool repeats;         /* and may go on in further records */
};

static void *add_block(struct journal *journal G_GNUC_UNUSED, const struct block *block,
                       struct place place G_GNUC_UNUSED)
{
    return pattern_new(block);
}

static void drop_block(struct journal *journal G_GNUC_UNUSED, struct timed_block *block)
{
    pattern_free(block->note);
}

static void write_waiting(struct writer *writer)
{
    for (unsigned i = 0; i < writer->waiting->len && writer->records < writer->max_records; i++) {
        writer->journal.has_failed |=
            !record_output_add(writer->output, &g_array_index(writer->waiting, struct record, i));
        writer->records++;
    }
    g_array_set_size(writer->waiting, 0);
}

/* Returns whether there was room. */
static bool add_address(struct record *record, access_t access, bool is_store)
{
    uint64_t *slots = is_store ? record->stores : record->loads;
    for (size_t i = 0; i < (is_store ? RECORD_STORES : RECORD_LOADS); i++) {
        if (!slots[i]) {
            slots[i] = access_address(access);
            return true;
        }
    }
    return false;
}

static void add_accesses(struct writer *writer, struct record *record, const access_t *accesses,
                         const uint8_t *uses, size_t count)
{
    for (size_t i = 0; i < count; i++)
        for (unsigned action = ACTION_LOAD; action <= ACTION_STORE; action++)
            if (uses[i] >> action & 1 && access_address(accesses[i]))
                writer->lost_accesses += !add_address(record, accesses[i], action == ACTION_STORE);
}

static void run(struct journal *journal, uint32_t thread, const struct timed_block *timed,
                const access_t *accesses, uint64_t next_pc, uint32_t instructions)
{
    struct writer *writer = (struct writer *)journal;
    if (thread != FIRST_THREAD) {
        writer->other_instructions += instructions;
        return;
    }
    write_waiting(writer);
    writer->transferring = -1;
    uint64_t first = writer->instructions;
    writer->instructions += instructions;
    if (writer->instructions <= writer->skip || writer->records == writer->max_records)
        return;
    const struct block *block = timed->block;
    const struct pattern *pattern = timed->note;
    for (uint32_t i = 0, access = 0; i < instructions; i++) {
        const struct pattern_instruction *instruction = &pattern->instructions[i];
        struct record record = {block->pc + instruction->offset,
                                .registers = instruction->registers};
        record.is_branch = record_branches(&record.registers);
        record.is_taken =
            record.is_branch && (block->branch != BRANCH_CONDITIONAL || next_pc != block->end_pc);
        add_accesses(writer, &record, accesses + access, pattern->uses + access,
                     instruction->access_count);
        access += instruction->access_count;
        if (first + i < writer->skip)
            continue;
        if (i == pattern->transferring) {
            writer->transferring = writer->waiting->len;
            writer->repeats = block->instructions[i].repeats && i + 1 == instructions;
        }
        g_array_append_val(writer->waiting, record);
    }
}

/* A string instruction goes on in records at the same address, as under Pin, but by whole lines. */
static void transfer(struct journal *journal, uint32_t thread, access_t access, bool is_store)
{
    struct writer *writer = (struct writer *)journal;
    if (thread != FIRST_THREAD || writer->transferring < 0)
        return;
    struct record *record = &g_array_index(writer->waiting, struct record, writer->transferring);
    if (add_address(record, access, is_store))
        return;
    if (!writer->repeats) {
        writer->lost_accesses++;
        return;
    }
    struct record further = {.ip = record->ip};
    add_address(&further, access, is_store);
    write_waiting(writer);
    g_array_append_val(writer->waiting, further);
    writer->transferring = 0;
}

struct journal *champsim_writer_new(const char *path, uint64_t skip, uint64_t max, GError **error)
{
    struct record_output *output = record_output_open(path, error);
    if (!output)
        return NULL;
    struct writer *writer = g_new(struct writer, 1);
    *writer = (struct writer){
        .journal = {.add_block = add_block,
                    .drop_block = drop_block,
                    .run = run,
                    .transfer = transfer},
        .output = output,
        .skip = skip,
        .max_records = max ? max : UINT64_MAX,
        .waiting = g_array_new(false, false, sizeof(struct record)),
        .transferring = -1,
    };
    return &writer->journal;
}

static void warn(const struct writer *writer, struct results *results)
{
    if (writer->other_instructions)
        results_warn(results,
                     "a ChampSim trace holds one thread, so the %" PRIu64
                     " instructions of other threads and processes were left out",
                     writer->other_instructions);
    if (writer->max_records != UINT64_MAX && writer->records < writer->max_records)
        results_warn(results, "the program ended with only %" PRIu64 " instructions written",
                     writer->records);
    if (writer->lost_accesses * NOTABLE_LOSS > writer->records)
        results_warn(results,
                     "%" PRIu64 " accesses were left out, as a record has room for only %d loads "
                     "and %d stores",
                     writer->lost_accesses, RECORD_LOADS, RECORD_STORES);
}

bool champsim_writer_finish(struct journal *journal, struct results *results, GError **error)
{
    struct writer *writer = (struct writer *)journal;
    write_waiting(writer);
    bool ok = record_output_close(writer->output, results && writer->records, error);
    if (ok)
        warn(writer, results);
    else if (results && !writer->records)
        (void)fail(error,
                   "nothing was written, as the program ended after %" PRIu64
                   " instructions; lower --skip",
                   writer->instructions);
    g_array_unref(writer->waiting);
    g_free(writer);
    return ok;
}
