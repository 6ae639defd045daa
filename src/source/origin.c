#include "source/origin.h"

#include "machine/patterns.h"

static size_t count_named(const struct job *job)
{
    return job->machine_count - job->options.unprofiled_count;
}

static bool had_threads(const struct results *results)
{
    return results->machines[0].threads->len > 1;
}

static void warn_of_machine(const struct origin *origin, const struct machine *machine,
                            const struct catalog *catalog, struct results *results)
{
    for (enum isa isa = 0; isa < ISA_COUNT; isa++)
        if (isa != machine->isa && catalog->decoders[isa])
            results_warn(
                results,
                "%s runs %s, not %s: the figures are for an imagined core with its resources",
                machine->name, isa_name(machine->isa), isa_name(isa));
    g_auto(GStrv) unmatched = patterns_unmatched(machine, false);
    for (char **line = unmatched; *line; line++)
        results_warn(results, "%s", *line);
    const char *used_cpu = machine->isa == origin->isa ? origin->qemu_cpu : "";
    if (!g_str_equal(machine->qemu_cpu, used_cpu) && catalog->decoders[machine->isa])
        results_warn(results,
                     "libraries chose their code for %s's extensions; alone, %s may run other code",
                     origin->name, machine->name);
}

static void warn_of_machines(const struct origin *origin, const struct job *job,
                             const struct catalog *catalog, struct results *results)
{
    for (size_t i = 0; i < count_named(job); i++)
        warn_of_machine(origin, job->machines[i], catalog, results);
    if (job->options.unprofiled_count && had_threads(results))
        results_warn(results,
                     "the threads took their turns as they did with no limit lifted, so the "
                     "what-if figures are rough");
}

void origin_warn_of_execution(const struct origin *origin, const struct job *job,
                              const struct catalog *catalog, struct results *results)
{
    warn_of_machines(origin, job, catalog, results);
    if (origin->was_skimmed && origin->read_clock)
        results_warn(results,
                     "skimmed instructions moved the program's clock by about a cycle each, so "
                     "times that it printed hold only within the region");
    if (count_named(job) > 1 && origin->read_clock)
        results_warn(results,
                     "the program's clock was %s's, so times that it printed or acted on hold for "
                     "that machine only: run the others alone",
                     origin->name);
    if (count_named(job) > 1 && had_threads(results))
        results_warn(results,
                     "the threads had %s's number of cores, and took their turns as they would on "
                     "it, so the other machines' figures are rough: run the others alone",
                     origin->name);
}

static void warn_of_recording(const struct origin *origin, const struct job *job,
                              const struct machine_result *machine, struct results *results)
{
    bool has_same_cpus = machine->cores == origin->cores && job->options.smt == origin->has_smt;
    if (origin->counted_cpus && !has_same_cpus)
        results_warn(results,
                     "the program asked how many processors there are, and was told %u; on %s it "
                     "may do other work: record it there",
                     origin->cores << origin->has_smt, machine->name);
    if (!origin->was_skimmed && has_same_cpus && g_str_equal(machine->digest, origin->digest))
        return;
    g_autofree char *how = origin->was_skimmed ? g_strdup("without timing")
                           : g_str_equal(origin->name, machine->name)
                               ? g_strdup("with other settings")
                               : g_strconcat("on ", origin->name, NULL);
    if (origin->read_clock)
        results_warn(results,
                     "the program read its clock and was recorded %s, so on %s it may do other "
                     "work: record it there",
                     how, machine->name);
    if (had_threads(results))
        results_warn(results,
                     "the threads take their turns as they did when recorded %s, so %s's figures "
                     "are rough: record it there",
                     how, machine->name);
}

void origin_warn_of_replay(const struct origin *origin, const struct job *job,
                           const struct catalog *catalog, struct results *results)
{
    for (char *const *warning = origin->warnings; *warning; warning++)
        results_warn(results, "%s", *warning);
    warn_of_machines(origin, job, catalog, results);
    for (size_t i = 0; i < count_named(job); i++)
        warn_of_recording(origin, job, &results->machines[i], results);
}
