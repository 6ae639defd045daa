#include "champsim/reader.h"

#include "base/arith.h"
#include "champsim/input.h"
#include "trace/trace.h"

#include <elf.h>
#include <inttypes.h>
#include <string.h>

enum {
    OPENING_RECORDS = 4, /* a file that fails within them is likely to be no trace at all */
    WIDEST_ADDRESS_BITS = 57,
    CLOUDSUITE_RECORD_BYTES = 96,
};

struct record_reader {
    char *path;
    struct input *input;
    uint64_t count; /* of the records so far */
};

struct record_reader *record_reader_open(const char *path, GError **error)
{
    struct input *input = input_open(path, error);
    return input ? g_memdup2(&(struct record_reader){g_strdup(path), input, 0},
                             sizeof(struct record_reader))
                 : NULL;
}

void record_reader_close(struct record_reader *reader)
{
    input_close(reader->input);
    g_free(reader->path);
    g_free(reader);
}

/* NULL if it has none. */
HOT_INLINE const char *fault_of(const struct record *record)
{
    if (unlikely((record->is_branch | record->is_taken) > 1))
        return "has a branch flag that is neither 0 nor 1";
    if (unlikely(!record->ip || ((int64_t)record->ip >> WIDEST_ADDRESS_BITS) + UINT64_C(1) > 1))
        return "has an instruction address that no program has";
    return NULL;
}

static bool is_cloudsuite(const char *bytes, size_t size)
{
    size_t count = 0;
    for (struct record record; (count + 1) * CLOUDSUITE_RECORD_BYTES <= size; count++) {
        memcpy(&record, bytes + count * CLOUDSUITE_RECORD_BYTES, sizeof record);
        if (fault_of(&record))
            return false;
    }
    return count >= OPENING_RECORDS;
}

/* Names the file's kind, if its first bytes show that. */
static bool check_kind(const char *path, const char *bytes, size_t size, GError **error)
{
    if (!size)
        return fail(error, "%s is empty, so it is not a trace", path);
    if (size >= SELFMAG && !memcmp(bytes, ELFMAG, SELFMAG))
        return fail(error, "%s is a program, not a trace; to run it, write it after --", path);
    if (trace_has_signature(bytes, size))
        return fail(error,
                    "%s is a trace of `cputwin record`; give it as it was written, in a plain file",
                    path);
    return !is_cloudsuite(bytes, size) ||
           fail(error,
                "%s has the %d-byte records of ChampSim's CloudSuite traces; only the usual "
                "64-byte ones are read",
                path, CLOUDSUITE_RECORD_BYTES);
}

static void refuse(const struct record_reader *reader, const char *how, const char *fault,
                   GError **error)
{
    uint64_t offset = reader->count * sizeof(struct record);
    const char *where = input_is_compressed(reader->input) ? " of its decompressed data" : "";
    if (reader->count < OPENING_RECORDS)
        (void)fail(error,
                   "%s is not a trace of cputwin or ChampSim, or is %s: the record at offset "
                   "%" PRIu64 "%s %s",
                   reader->path, how, offset, where, fault);
    else
        (void)fail(error,
                   "%s is %s: the record at offset %" PRIu64 "%s %s; fetch or record it again, or "
                   "use only the %" PRIu64 " instructions before it with --max",
                   reader->path, how, offset, where, fault, reader->count);
}

size_t record_reader_read(struct record_reader *reader, struct record *records, size_t count,
                          GError **error)
{
    g_autoptr(GError) problem = NULL;
    size_t size = input_read(reader->input, records, count * sizeof *records, &problem);
    size_t good = 0, whole = size / sizeof *records, spare = size % sizeof *records;
    while (good < whole && !fault_of(&records[good]))
        good++;
    bool is_first = !reader->count;
    reader->count += good;
    if (problem) {
        g_propagate_error(error, g_steal_pointer(&problem));
    } else if (is_first && good < MIN(count, OPENING_RECORDS) &&
               !check_kind(reader->path, (const char *)records, size, error)) {
        return 0;
    } else if (good < whole) {
        refuse(reader, "corrupt", fault_of(&records[good]), error);
    } else if (spare) {
        g_autofree char *fault = g_strdup_printf("has only %zu of its 64 bytes", spare);
        refuse(reader, "cut short", fault, error);
    }
    return good;
}
