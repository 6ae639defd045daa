/* A trace of format 1, which every later release must replay, and what damage does to it.
 *
 * It is of tests/programs/bare.c, built with -O2 -g -nostdlib -static, and recorded on cortex-a72.
 * Never record it again: a new format gets a file of its own.
 */
#include "harness.h"

#include "trace/container.h"
#include "trace/trace.h"

#include <glib/gstdio.h>
#include <string.h>

#define KEPT TESTS_DIRECTORY "/recorded/version-1.trace"

enum { INSTRUCTIONS = 7535, FORGERIES = 80 };

static struct results *replay(const char *path, struct simulation_options options, GError **error)
{
    g_autoptr(machine_t) machine = TOY("chip.cores=2");
    return trace_replay(
        path, &(struct job){.machines = &machine, .machine_count = 1, .options = options}, error);
}

/* Sums up where each run of a block began, what it touched, and where it went. */
struct digest {
    struct journal journal;
    uint64_t sum;
};

static void mix(struct journal *journal, uint64_t number)
{
    uint64_t *sum = &((struct digest *)journal)->sum;
    *sum = (*sum ^ number) * 1099511628211;
}

static void *digest_block(struct journal *journal, const struct block *block, struct place place)
{
    mix(journal, block->end_pc + place.offset);
    return NULL;
}

static void digest_drop(struct journal *journal, struct timed_block *block)
{
    mix(journal, block->pc);
}

static void digest_run(struct journal *journal, uint32_t thread, const struct timed_block *block,
                       const access_t *accesses, uint64_t next_pc, uint32_t instructions)
{
    mix(journal, thread + block->pc + next_pc + instructions);
    for (uint32_t i = 0; i < block->access_count; i++)
        mix(journal, accesses[i]);
}

static void digest_transfer(struct journal *journal, uint32_t thread, access_t access,
                            bool is_store)
{
    mix(journal, thread + access + is_store);
}

TEST(trace_of_version_1_still_replays)
{
    struct digest digest = {
        .journal = {digest_block, digest_drop, digest_run, .transfer = digest_transfer}};
    g_autoptr(results_t) results =
        replay(KEPT, (struct simulation_options){.journal = &digest.journal}, NULL);
    assert_non_null(results);
    assert_int_equal(results->instructions, INSTRUCTIONS);
    assert_int_equal(results->exit_status, 7);
    assert_int_equal(results->machines[0].threads->len, 3);
    assert_int_equal(results->machines[0].figures.kernel[KERNEL_FORKS].count, 1);
    assert_int_equal(digest.sum, 0xafa769f6e25df0b4);

    const struct shared_line *line = &g_array_index(results->shared_lines, struct shared_line, 0);
    const struct line_use *use = &g_array_index(line->uses, struct line_use, 0);
    assert_string_equal(use->variable, "tallies");
    assert_string_equal(use->function, "share_a_line");
    assert_string_equal(use->source, "bare.c:81");
}

static char *scratch_path(void)
{
    char *path;
    close(g_file_open_tmp("cputwin-XXXXXX.trace", &path, NULL));
    return path;
}

/* The offset that the error names; or -1 if the trace replays, in which case it must be whole. */
static int64_t blamed_offset(const char *path, const char *bytes, size_t count, const char *words)
{
    g_autoptr(GError) error = NULL;
    g_file_set_contents_full(path, bytes, (gssize)count, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    assert_true(trace_recognise(path));
    g_autoptr(results_t) results = replay(path, (struct simulation_options){0}, &error);
    if (results) {
        assert_int_equal(results->instructions, INSTRUCTIONS);
        return -1;
    }
    const char *found = strstr(error->message, words);
    assert_non_null(found);
    return found ? g_ascii_strtoll(found + strlen(words), NULL, 10) : -1;
}

/* The ends hold the structure, so they are tried more closely than what lies between. */
static size_t next_offset(size_t offset, size_t size)
{
    return offset + (offset < 64 || offset + 48 > size ? 1 : 127);
}

TEST(trace_that_is_cut_is_reported_with_its_length)
{
    g_autofree char *bytes = NULL, *path = scratch_path();
    size_t size;
    assert_true(g_file_get_contents(KEPT, &bytes, &size, NULL));
    for (size_t count = 1; count < size; count = next_offset(count, size))
        assert_int_equal(blamed_offset(path, bytes, count, "cut short at offset "), count);
    g_unlink(path);
}

TEST(trace_with_a_flipped_bit_is_reported_at_or_before_it)
{
    g_autofree char *bytes = NULL, *path = scratch_path();
    size_t size, unnoticed = 0;
    assert_true(g_file_get_contents(KEPT, &bytes, &size, NULL));
    for (size_t at = 0; at < size; at = next_offset(at, size)) {
        bytes[at] = (char)(bytes[at] ^ 1 << at % 8);
        int64_t offset = blamed_offset(path, bytes, size, "corrupt at offset ");
        bytes[at] = (char)(bytes[at] ^ 1 << at % 8);
        assert_true(offset <= (int64_t)at);
        unnoticed += offset < 0;
    }
    assert_in_range(unnoticed, 0, 2); /* zstd has a few bits that change nothing */
    g_unlink(path);
}

static void mutate(GByteArray *part, GRand *random)
{
    for (int changes = g_rand_int_range(random, 1, 4); changes > 0; changes--) {
        uint8_t *byte = &part->data[g_rand_int_range(random, 0, (int)part->len)];
        *byte = g_rand_boolean(random) ? (uint8_t)g_rand_int(random)
                                       : (uint8_t)(*byte + g_rand_int_range(random, -2, 3));
    }
}

/* The kept trace with other contents, and checksums that suit them. */
static void forge(const char *path, GRand *random)
{
    g_autoptr(container_t) original = container_open(KEPT, NULL);
    g_autoptr(GByteArray) run = g_byte_array_new(), last = g_byte_array_new();
    assert_true(container_read_next(original, run, NULL));
    assert_true(container_read_last(original, last, NULL));
    mutate(g_rand_int_range(random, 0, 4) ? run : last, random);
    struct container_writer *writer = container_create(path, NULL);
    assert_true(container_add(writer, &(struct span){run->data, run->len}, 1, NULL));
    assert_true(container_add(writer, &(struct span){last->data, last->len}, 1, NULL));
    assert_true(container_commit(writer, NULL));
    container_writer_free(writer);
}

TEST(trace_with_forged_contents_is_replayed_or_refused)
{
    g_autofree char *path = scratch_path();
    unsigned refused = 0;
    for (uint32_t seed = 0; seed < FORGERIES; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GError) error = NULL;
        forge(path, random);
        g_autoptr(results_t) results =
            replay(path, (struct simulation_options){.is_exact = seed % 2}, &error);
        assert_true(results || strstr(error->message, path));
        refused += !results;
    }
    assert_in_range(refused, FORGERIES / 4, FORGERIES - 1);
    g_unlink(path);
}
