#include "source/qemu.h"

#include "base/home.h"
#include "machine/patterns.h"
#include "source/child.h"
#include "source/conductor.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

/* One execution of the job's command, in one or more copies. */
struct execution {
    const struct job *job;
    uint32_t copies;
    bool is_silent;
    struct stream *stream;
    int stream_fd;
    struct run *run;
    enum isa isa;
};

static void copy_variable(char field[PATH_MAX], const char *name, const char *fallback)
{
    g_strlcpy(field, g_getenv(name) ? g_getenv(name) : fallback, PATH_MAX);
}

/* The stream stays mapped: the kernel reads its lock if this process dies. */
static bool open_stream(struct execution *execution, GError **error)
{
    int fd = execution->stream_fd = memfd_create("cputwin-stream", MFD_CLOEXEC);
    struct stream *stream =
        ftruncate(fd, sizeof *stream) != 0
            ? MAP_FAILED
            : mmap(NULL, sizeof *stream, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (stream == MAP_FAILED)
        return fail(error,
                    "cannot make shared memory: %s; check the limits on memory and file size",
                    g_strerror(errno));
    execution->stream = stream;
    madvise(stream, sizeof *stream, MADV_DONTDUMP);
    /* A whole second, so that the digits that vary from run to run are few. */
    stream->epoch_ns = g_get_real_time() / G_USEC_PER_SEC * INT64_C(1000000000);
    g_strlcpy(stream->helper, home_executable(), sizeof stream->helper);
    copy_variable(stream->search_path, "PATH", "/usr/local/bin:/usr/bin:/bin");
    copy_variable(stream->ld_prefix, "QEMU_LD_PREFIX", "");
    g_strlcpy(stream->qemu_cpu, execution->job->machines[0]->qemu_cpu, sizeof stream->qemu_cpu);
    stream->qemu_cpu_isa = execution->job->machines[0]->isa;

    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&stream->lifeline, &attributes);
    pthread_mutexattr_destroy(&attributes);
    pthread_mutex_lock(&stream->lifeline);
    return true;
}

static bool start_copy(struct execution *execution, const struct program *program,
                       enum child_streams streams, GError **error)
{
    uint32_t feed;
    feed_reserve(execution->run, &feed);
    g_autofree char *number = g_strdup_printf("%u", feed);
    g_autofree char *stream_path =
        g_strdup_printf("/proc/%d/fd/%d", getpid(), execution->stream_fd);
    struct emulator emulator;
    int32_t pid =
        emulator_prepare(&emulator, program, execution->stream, stream_path, number, error)
            ? child_start(&emulator, streams, error)
            : 0;
    emulator_clear(&emulator);
    if (pid)
        conductor_add_command(execution->run, pid, feed);
    return pid != 0;
}

static bool start(struct execution *execution, GError **error)
{
    char *const *command = execution->job->command;
    g_autofree char *path = program_search(command[0], error);
    g_autoptr(program_t) program =
        path ? program_open(path, command, execution->stream->ld_prefix, error) : NULL;
    if (!program)
        return false;
    execution->isa = program->isa;
    for (uint32_t copy = 0; copy < execution->copies; copy++)
        if (!start_copy(execution, program,
                        execution->is_silent ? STREAMS_SILENT
                        : copy               ? STREAMS_OUTPUTS
                                             : STREAMS_OWN,
                        error))
            return false;
    return true;
}

static bool saw_isa(const struct execution *execution, enum isa isa)
{
    return execution->run->catalog.decoders[isa] != NULL;
}

static void warn_of_machine(const struct execution *execution, const struct machine *machine,
                            struct results *results)
{
    const struct machine *first = execution->job->machines[0];
    for (enum isa isa = 0; isa < ISA_COUNT; isa++)
        if (isa != machine->isa && saw_isa(execution, isa))
            results_warn(
                results,
                "%s runs %s, not %s: the figures are for an imagined core with its resources",
                machine->name, isa_name(machine->isa), isa_name(isa));
    g_auto(GStrv) unmatched = patterns_unmatched(machine, false);
    for (char **line = unmatched; *line; line++)
        results_warn(results, "%s", *line);
    bool has_other_cpu =
        machine->isa != first->isa || !g_str_equal(machine->qemu_cpu, first->qemu_cpu);
    if (has_other_cpu && saw_isa(execution, machine->isa))
        results_warn(results,
                     "libraries chose their code for %s's extensions; alone, %s may run other code",
                     first->name, machine->name);
}

static void warn_of_machines(const struct execution *execution, struct results *results)
{
    const struct job *job = execution->job;
    const struct machine *first = job->machines[0];
    size_t named_count = job->machine_count - job->options.unprofiled_count;
    for (size_t i = 0; i < named_count; i++)
        warn_of_machine(execution, job->machines[i], results);
    if (results->region.skimmed_instructions && execution->stream->read_clock)
        results_warn(results,
                     "skimmed instructions moved the program's clock by about a cycle each, so "
                     "times that it printed hold only within the region");
    if (job->options.unprofiled_count && results->machines[0].threads->len > 1)
        results_warn(results,
                     "the threads took their turns as they did with no limit lifted, so the "
                     "what-if figures are rough");
    if (named_count > 1 && execution->stream->read_clock)
        results_warn(results,
                     "the program's clock was %s's, so times that it printed or acted on hold for "
                     "that machine only: run the others alone",
                     first->name);
    if (named_count > 1 && results->machines[0].threads->len > 1)
        results_warn(results,
                     "the threads had %s's number of cores, and took their turns as they would on "
                     "it, so the other machines' figures are rough: run the others alone",
                     first->name);
    if (results->signal == SIGILL && saw_isa(execution, first->isa) && *first->qemu_cpu)
        results_warn(results,
                     "the program may use an extension that %s lacks: rebuild it for that core, or "
                     "allow every extension with --set qemu.cpu=",
                     first->name);
}

/* Ends every process that is left, and notes how the commands ended. */
static void stop(struct execution *execution, struct ending *ending, struct results *results)
{
    if (execution->run->error)
        child_kill_all();
    int status = child_collect_status();
    ending->has_orphans =
        ending->has_orphans || (!execution->run->error && child_wait_for_orphans());
    pthread_mutex_unlock(&execution->stream->lifeline);
    if (ending->has_orphans || execution->run->error)
        g_usleep(20000); /* for the emulators among them to die */
    if (execution->run->has_quit && WIFSIGNALED(status))
        status = 0;
    results->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    results->exit_status = results->signal ? 128 + results->signal : WEXITSTATUS(status);
}

static bool collect(struct execution *execution, struct ending ending, struct results *results,
                    GError **error)
{
    const struct run *run = execution->run;
    results->isa = isa_name(execution->isa);
    catalog_report(&run->catalog, results);
    simulation_finish(run->simulation, results);
    if (run->error && (run->is_refused || !results->region.program_instructions))
        return fail(error, "%s", run->error->message);
    if (!results->region.program_instructions && !results->signal)
        return fail(error, "QEMU stopped before the program began; see its message above, and "
                           "check qemu.cpu and the QEMU_ variables");
    if (run->error)
        results_warn(results, "stopped early: %s", run->error->message);
    else if (results->signal)
        results_warn(
            results,
            "the program was ended by signal %d (%s): the figures cover the run until then",
            results->signal, g_strsignal(results->signal));
    if (run->has_quit)
        results_warn(results, "the program was ended after --max, so its output may be incomplete");
    if (ending.left_emulator)
        results_warn(results, "a process ran a program that QEMU cannot run, which was not timed");
    if (ending.has_orphans)
        results_warn(results, "child processes outlived the program; those under QEMU were killed");
    warn_of_machines(execution, results);
    return true;
}

static struct results *execute(struct execution execution, GError **error)
{
    const struct job *job = execution.job;
    if (!open_stream(&execution, error))
        return NULL;
    execution.run =
        conductor_new(execution.stream, job->machines, job->machine_count, job->options);
    execution.run->quits_when_full = job->quits_when_full;
    execution.run->is_refused = !start(&execution, &execution.run->error);
    if (execution.run->error && !execution.run->tasks->len) {
        g_propagate_error(error, g_steal_pointer(&execution.run->error));
        conductor_free(execution.run);
        return NULL;
    }
    struct ending ending = conductor_run(execution.run, job->on_progress);
    g_autoptr(results_t) results = results_new(job->command);
    stop(&execution, &ending, results);
    bool ok = collect(&execution, ending, results, error);
    conductor_free(execution.run);
    return ok ? g_steal_pointer(&results) : NULL;
}

static void compare_with_one(struct results *results, const struct results *one)
{
    if (!one || one->signal) {
        results_warn(results,
                     "the run of one copy did not finish, so there is nothing to compare with");
        return;
    }
    for (size_t i = 0; i < results->machine_count; i++)
        results->machines[i].one_copy_seconds = one->machines[i].seconds;
    double work = ratio((double)results->instructions, (double)one->instructions);
    if (fabs(work / results->copies - 1) > 0.05)
        results_warn(results,
                     "%u copies ran %.2f times the instructions of one, so their throughput does "
                     "not compare like with like: give each the same work, and its input as a file",
                     results->copies, work);
}

struct results *qemu_run(const struct job *job, GError **error)
{
    struct results *results =
        execute((struct execution){.job = job, .copies = MAX(job->copies, 1)}, error);
    if (!results || !job->copies)
        return results;
    results->copies = job->copies;
    g_autoptr(results_t) one =
        results->signal
            ? NULL
            : execute((struct execution){.job = job, .copies = 1, .is_silent = true}, NULL);
    compare_with_one(results, one);
    return results;
}
