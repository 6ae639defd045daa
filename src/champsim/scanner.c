#include "champsim/scanner.h"

#include "base/arith.h"
#include "champsim/reader.h"

#include <string.h>

enum { BATCHES = 4, WINDOW_RECORDS = 1024, PASSED_PER_BATCH = 1 << 20 };

struct scanner {
    GThread *thread;
    GAsyncQueue *empty, *full;
    struct batch *lent;

    /* The rest is the thread's, until it ends. */
    struct record_reader *reader;
    struct scan_limits limits;
    GError *error;
    uint64_t position; /* of the window's first record */
    size_t held;       /* in the window */
    bool has_read_all;
    uint64_t false_branches;
    struct record window[WINDOW_RECORDS];
};

/* Where a batch goes on. */
struct cursor {
    struct scanned_block *block;
    uint64_t *key;
    access_t *access;
    uint64_t false_branches;
};

/* Reads no further than `end`. */
static void fill_window(struct scanner *scanner, uint64_t end)
{
    uint64_t next = scanner->position + scanner->held;
    size_t wanted = min_u64(WINDOW_RECORDS - scanner->held, end - next);
    size_t count = record_reader_read(scanner->reader, scanner->window + scanner->held, wanted,
                                      &scanner->error);
    scanner->held += count;
    scanner->has_read_all = count < wanted || next + count == scanner->limits.end;
}

static void advance(struct scanner *scanner, size_t count)
{
    scanner->position += count;
    scanner->held -= count;
    memmove(scanner->window, scanner->window + count, scanner->held * sizeof(struct record));
}

/* The first slot takes no branch, which the host could not predict. The others are seldom used. */
HOT_INLINE uint8_t add_accesses(struct cursor *cursor, const uint64_t *addresses, size_t slots)
{
    size_t count = addresses[0] != 0;
    cursor->access[0] = access_make(addresses[0], 1);
#pragma GCC unroll 4
    for (size_t i = 1; i < slots; i++)
        if (unlikely(addresses[i]))
            cursor->access[count++] = access_make(addresses[i], 1);
    cursor->access += count;
    return (uint8_t)count;
}

/* Of at most `most` records. Returns how many it has. */
HOT_INLINE size_t add_block(struct cursor *cursor, const struct record *records, size_t most)
{
    const access_t *first_access = cursor->access;
    const struct record *record = records;
    uint64_t pc = *cursor->key++ = record->ip;
    bool branches;
    do {
        uint8_t loads = add_accesses(cursor, record->loads, RECORD_LOADS);
        uint8_t stores = add_accesses(cursor, record->stores, RECORD_STORES);
        *(union shape *)cursor->key++ = (union shape){.offset_step = (uint8_t)(record->ip - pc),
                                                      .load_count = loads,
                                                      .store_count = stores,
                                                      .registers = record->registers};
        branches = record_branches(&record->registers);
        cursor->false_branches += record->is_branch & !branches;
        pc = record->ip;
    } while (++record < records + most && !branches && feeder_may_follow(pc, record->ip));
    size_t count = (size_t)(record - records);
    *cursor->block++ =
        (struct scanned_block){.instruction_count = (uint16_t)count,
                               .access_count = (uint16_t)(cursor->access - first_access),
                               .is_taken = record[-1].is_taken};
    return count;
}

/* Leaves the records of a block whose end, or successor, may be yet to come. Returns how many it
 * took. */
static size_t scan_window(const struct scanner *scanner, struct cursor *shared)
{
    struct cursor cursor = *shared;
    size_t held = scanner->held, done = 0, kept = scanner->has_read_all ? 0 : FEEDER_MAX_BLOCK;
    uint64_t boundary = scanner->limits.first_counted - scanner->position;
    while (done + kept < held) {
        size_t most = min_u64(min_u64(held - done, FEEDER_MAX_BLOCK) - 1, boundary - done - 1) + 1;
        done += add_block(&cursor, scanner->window + done, most);
        cursor.block[-1].next_pc = done < held ? scanner->window[done].ip : 0;
    }
    *shared = cursor;
    return done;
}

static void fill_batch(struct scanner *scanner, struct batch *batch)
{
    uint64_t start = scanner->position;
    while (scanner->position < scanner->limits.first_timed && !scanner->has_read_all &&
           scanner->position - start < PASSED_PER_BATCH) {
        fill_window(scanner, scanner->limits.first_timed);
        advance(scanner, scanner->held);
    }
    batch->passed = scanner->position - start;
    struct cursor cursor = {batch->blocks, batch->keys, batch->accesses, 0};
    while (!scanner->has_read_all && !scanner->error &&
           scanner->position - start + WINDOW_RECORDS <= BATCH_INSTRUCTIONS) {
        fill_window(scanner, scanner->limits.end);
        advance(scanner, scan_window(scanner, &cursor));
    }
    scanner->false_branches += cursor.false_branches;
    batch->block_count = (size_t)(cursor.block - batch->blocks);
    batch->is_last = scanner->has_read_all || scanner->error;
}

static void *scan(void *context)
{
    struct scanner *scanner = context;
    for (bool is_last = false; !is_last;) {
        struct batch *batch = g_async_queue_pop(scanner->empty);
        fill_batch(scanner, batch);
        is_last = batch->is_last;
        g_async_queue_push(scanner->full, batch);
    }
    return NULL;
}

struct scanner *scanner_start(const char *path, struct scan_limits limits, GError **error)
{
    struct record_reader *reader = record_reader_open(path, error);
    if (!reader)
        return NULL;
    struct scanner *scanner = g_new0(struct scanner, 1);
    scanner->reader = reader;
    scanner->limits = limits;
    scanner->empty = g_async_queue_new_full(g_free);
    scanner->full = g_async_queue_new();
    for (size_t i = 0; i < BATCHES; i++)
        g_async_queue_push(scanner->empty, g_new(struct batch, 1));
    scanner->thread = g_thread_new("scanner", scan, scanner);
    return scanner;
}

const struct batch *scanner_next(struct scanner *scanner)
{
    if (scanner->lent)
        g_async_queue_push(scanner->empty, scanner->lent);
    return scanner->lent = g_async_queue_pop(scanner->full);
}

bool scanner_finish(struct scanner *scanner, uint64_t *false_branches, GError **error)
{
    g_thread_join(scanner->thread);
    *false_branches = scanner->false_branches;
    bool is_sound = !scanner->error;
    if (!is_sound)
        g_propagate_error(error, scanner->error);
    record_reader_close(scanner->reader);
    g_async_queue_unref(scanner->empty);
    g_async_queue_unref(scanner->full);
    g_free(scanner->lent);
    g_free(scanner);
    return is_sound;
}
