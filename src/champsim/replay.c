/* replay.c: times the blocks of a ChampSim trace. */
#include "base/arith.h"
#include "champsim/champsim.h"
#include "champsim/scanner.h"

#include <inttypes.h>

enum { PROGRESS_US = 250000 };

struct replay {
    const struct job *job;
    struct feeder *feeder;
    struct register_names names;
    uint64_t false_branches;
};

static struct fed_block *define(struct replay *replay, struct fed_key key)
{
    struct outline outlines[FEEDER_MAX_BLOCK];
    uint64_t pc = key.words[0];
    for (size_t i = 1; i < key.count; i++) {
        union shape shape = {key.words[i]};
        outlines[i - 1] = (struct outline){.pc = pc += shape.offset_step,
                                           .load_count = shape.load_count,
                                           .store_count = shape.store_count};
        record_outline(shape.registers, &replay->names, &outlines[i - 1]);
    }
    return feeder_define(replay->feeder, key, outlines, key.count - 1);
}

static void run_batch(struct replay *replay, const struct batch *batch)
{
    struct fed_key key = {batch->keys, 0};
    const access_t *accesses = batch->accesses;
    feeder_pass(replay->feeder, batch->passed);
    for (size_t i = 0; i < batch->block_count; i++) {
        const struct scanned_block *scanned = &batch->blocks[i];
        key = (struct fed_key){key.words + key.count, scanned->instruction_count + 1U};
        struct fed_block *block = feeder_find(replay->feeder, key);
        feeder_run(replay->feeder, likely(block) ? block : define(replay, key), accesses,
                   scanned->is_taken, scanned->next_pc);
        accesses += scanned->access_count;
    }
}

static void run_batches(struct replay *replay, struct scanner *scanner)
{
    const struct job *job = replay->job;
    int64_t began_us = g_get_monotonic_time(), shown_us = began_us;
    for (const struct batch *batch = NULL; !batch || !batch->is_last;) {
        run_batch(replay, batch = scanner_next(scanner));
        int64_t now_us = g_get_monotonic_time();
        if (job->on_progress && now_us - shown_us >= PROGRESS_US) {
            shown_us = now_us;
            job->on_progress(feeder_instructions(replay->feeder),
                             (double)feeder_cycles(replay->feeder, 0) /
                                 job->machines[0]->clock_ghz / 1e9,
                             (double)(now_us - began_us) / G_USEC_PER_SEC);
        }
    }
}

static void warn(const struct replay *replay, struct results *results)
{
    results_warn(
        results,
        "a ChampSim trace has no opcodes, sizes, symbols or kernel: every operation was "
        "timed as an integer add and every access as one byte, so multiplies, divides, "
        "floating point, vectors and page faults cost too little; and an address waits for "
        "all of its instruction's sources, which can cost too much");
    uint64_t max = replay->job->options.region.max;
    if (results->instructions && results->region.program_instructions < results->region.skip + max)
        results_warn(results,
                     "the trace ended after %" PRIu64 " of the %" PRIu64
                     " instructions that --max asks for; ChampSim would have started it again",
                     results->region.program_instructions - results->region.skip, max);
    if (replay->false_branches)
        results_warn(results,
                     "%" PRIu64 " records are marked as branches but do not write register %d, the "
                     "instruction pointer, so they were not timed as branches",
                     replay->false_branches, RECORD_IP);
    if (replay->names.count > REGISTER_NAMES_DISTINCT)
        results_warn(
            results,
            "the trace names %u registers and only %d are kept apart, so some instructions "
            "waited for others that they do not need",
            replay->names.count, REGISTER_NAMES_DISTINCT);
}

struct results *champsim_replay(const char *path, const struct job *job, GError **error)
{
    const struct region_options *region = &job->options.region;
    struct scan_limits limits = {region->skip - min_u64(region->warm_up, region->skip),
                                 region->skip,
                                 region->max ? region->skip + region->max : UINT64_MAX};
    struct scanner *scanner = scanner_start(path, limits, error);
    if (!scanner)
        return NULL;
    g_autoptr(feeder_t) feeder = feeder_new(job->machines, job->machine_count, job->options);
    struct replay replay = {.job = job, .feeder = feeder};
    run_batches(&replay, scanner);
    if (!scanner_finish(scanner, &replay.false_branches, error))
        return NULL;
    struct results *results = feeder_finish(feeder, path);
    results->isa = "champsim";
    warn(&replay, results);
    return results;
}
