#include "twin/launch.h"

#include "base/home.h"
#include "source/child.h"
#include "source/qemu.h"

#include <errno.h>
#include <math.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <sys/wait.h>

static char *binary_for(const char *isa)
{
    g_autofree char *name = g_strconcat("cputwin-probe-", isa, NULL);
    g_autofree char *path = home_path(name);
    return access(path, X_OK) == 0 ? g_steal_pointer(&path) : NULL;
}

/* There is no probe for RISC-V, but any instruction set runs on any simulated machine. */
static char *find_binary(const struct machine *machine, GError **error)
{
    struct utsname host;
    uname(&host);
    bool takes_any = machine && machine->isa == ISA_RISCV64;
    const char *isa = takes_any ? "aarch64" : machine ? isa_name(machine->isa) : host.machine;
    char *path = binary_for(isa);
    if (!path && takes_any)
        path = binary_for("x86_64");
    if (path)
        return path;
    bool is_arm = g_str_equal(isa, "aarch64");
    if (is_arm || g_str_equal(isa, "x86_64"))
        (void)fail(error,
                   "cputwin-probe-%s is not beside %s; install a compiler for it (on Debian: apt "
                   "install %s) and run `make` again",
                   isa, home_executable(),
                   g_str_equal(isa, host.machine) ? "build-essential"
                   : is_arm                       ? "gcc-aarch64-linux-gnu libc6-dev-arm64-cross"
                                                  : "gcc-x86-64-linux-gnu libc6-dev-amd64-cross");
    else
        (void)fail(error, "the probe measures x86_64 and aarch64, not %s; try -m cortex-a72", isa);
    return NULL;
}

static char **command_line(const struct probe_request *request, const char *binary,
                           const char *json_path)
{
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    g_strv_builder_add_many(argv, binary, "--no-table", "--json", json_path, NULL);
    if (request->only)
        g_strv_builder_add_many(argv, "--only", request->only, NULL);
    /* A simulated chip has one kind of core, whatever the host's files say. */
    if (request->cpu || request->machine)
        g_strv_builder_add_many(argv, "--cpu", request->cpu ? request->cpu : "0", NULL);
    return g_strv_builder_end(argv);
}

/* Both set `status` as a shell would. */
static bool run_on_host(char **command, int *status, GError **error)
{
    int32_t pid =
        child_start(&(struct emulator){.argv = command, .envp = environ}, STREAMS_OWN, error);
    if (!pid)
        return false;
    /* Asleep until it ends, since polling would disturb its timing. */
    siginfo_t ending;
    while (waitid(P_PID, (id_t)pid, &ending, WEXITED | WNOWAIT) != 0 && errno == EINTR)
        continue;
    int waited = child_collect_status();
    *status = WIFSIGNALED(waited) ? 128 + WTERMSIG(waited) : WEXITSTATUS(waited);
    return true;
}

/* The probe shows its own progress. */
static void ignore_progress(uint64_t instructions, double simulated_seconds, double host_seconds)
{
    (void)instructions, (void)simulated_seconds, (void)host_seconds;
}

static bool run_in_simulator(char **command, struct machine *machine, int *status, GError **error)
{
    struct job job = {command, &machine,        1,    {.smt = machine->smt.kind != SMT_NONE},
                      0,       ignore_progress, false};
    g_autoptr(results_t) results = qemu_run(&job, error);
    if (results)
        *status = results->exit_status;
    return results != NULL;
}

/* What the kernel and /proc told the binary was about the host. */
static void mark_simulated(struct probe_results *results, const struct machine *machine)
{
    for (; results; results = results->next) {
        text_set(&results->machine, "%s", machine->name);
        g_clear_pointer(&results->cpu_name, free);
        for (struct finding *finding = results->findings; finding; finding = finding->next)
            finding->claimed = NAN;
        if (!g_str_equal(results->isa, isa_name(machine->isa)))
            probe_warn(results, "%s runs %s, for which there is no probe, so it was given %s code",
                       machine->name, isa_name(machine->isa), results->isa);
    }
}

static struct probe_results *collect(const char *json_path, int status, GError **error)
{
    struct probe_results *results = probe_results_read(json_path, status ? NULL : error);
    if (results || !status)
        return results;
    if (status > 128)
        (void)fail(error, "the probe was ended by signal %d (%s) before it wrote any results",
                   status - 128, g_strsignal(status - 128));
    else
        (void)fail_as(error, status == PROBE_REFUSED ? PROBE_REFUSED : ERROR_FAILED,
                      "the probe exited with status %d and no results; build cputwin again",
                      status);
    return NULL;
}

struct probe_results *probe_launch(const struct probe_request *request, GError **error)
{
    g_autofree char *binary = find_binary(request->machine, error);
    if (!binary)
        return NULL;
    int fd = memfd_create("cputwin-probe", 0), status;
    if (fd < 0) {
        (void)fail(error, "cannot make a file for the results: %s", g_strerror(errno));
        return NULL;
    }
    g_autofree char *json_path = g_strdup_printf("/proc/self/fd/%d", fd);
    g_auto(GStrv) command = command_line(request, binary, json_path);
    bool has_run = request->machine ? run_in_simulator(command, request->machine, &status, error)
                                    : run_on_host(command, &status, error);
    struct probe_results *results = has_run ? collect(json_path, status, error) : NULL;
    close(fd);
    if (request->machine)
        mark_simulated(results, request->machine);
    return results;
}
