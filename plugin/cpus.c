#include "cpus.h"

#include "call.h"
#include "guest.h"
#include "qemu.h"
#include "timers.h"
#include "writer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define CPUS "/sys/devices/system/cpu/"
#define NODES "/sys/devices/system/node/"

static void write_range(int fd, uint32_t first, uint32_t count)
{
    if (count > 1)
        dprintf(fd, "%u-%u\n", first, first + count - 1);
    else
        dprintf(fd, "%u\n", first);
}

static void write_all(int fd, uint32_t cpu)
{
    (void)cpu;
    write_range(fd, 0, plugin.stream->cpu_count);
}

static void write_zero(int fd, uint32_t cpu)
{
    (void)cpu;
    write_range(fd, 0, 1);
}

static void write_siblings(int fd, uint32_t cpu)
{
    uint32_t threads = plugin.stream->threads_per_core;
    write_range(fd, cpu - cpu % threads, threads);
}

static void write_core(int fd, uint32_t cpu)
{
    write_range(fd, cpu / plugin.stream->threads_per_core, 1);
}

/* The host's first paragraph, once for each of the machine's processors. */
static void write_paragraphs(int fd, uint32_t cpu)
{
    char text[8192] = "";
    int original = open("/proc/cpuinfo", O_RDONLY | O_CLOEXEC);
    const char *rest = read(original, text, sizeof text - 1) > 0 ? strchr(text, '\n') : NULL;
    const char *end = rest ? strstr(rest, "\n\n") : NULL;
    close(original);
    for (cpu = 0; cpu < plugin.stream->cpu_count; cpu++)
        dprintf(fd, "processor\t: %u%.*s\n\n", cpu, end ? (int)(end - rest) : 0, end ? rest : "");
}

/* A path that does not start with a slash is under each processor's folder. */
static const struct list {
    const char *path;
    void (*write)(int fd, uint32_t cpu);
} lists[] = {
    {CPUS "online", write_all},
    {CPUS "possible", write_all},
    {CPUS "present", write_all},
    {NODES "online", write_zero},
    {NODES "node0/cpulist", write_all},
    {"/proc/cpuinfo", write_paragraphs},
    {"topology/thread_siblings_list", write_siblings},
    {"topology/core_cpus_list", write_siblings},
    {"topology/core_siblings_list", write_all},
    {"topology/package_cpus_list", write_all},
    {"topology/core_id", write_core},
    {"topology/physical_package_id", write_zero},
};

/* The host may have no such file, so the program's path names this one for the call. */
static const char stand_in[] = "/dev/null";

static PER_THREAD struct {
    const struct list *list;
    uint32_t cpu;
    uint64_t address;
    char original[sizeof stand_in];
} opening;

void cpus_enter_open(uint64_t path_address)
{
    char *path = guest_string(path_address), *rest = path;
    opening.cpu = 0;
    if (path && g_str_has_prefix(path, CPUS "cpu")) {
        opening.cpu = (uint32_t)strtoul(path + strlen(CPUS "cpu"), &rest, 10);
        rest = *rest == '/' && opening.cpu < plugin.stream->cpu_count ? rest + 1 : NULL;
    }
    for (size_t i = 0; rest && i < G_N_ELEMENTS(lists); i++) {
        if (strcmp(rest, lists[i].path) == 0 && (rest != path || *path == '/')) {
            opening.list = &lists[i];
            opening.address = path_address;
            memcpy(opening.original, path, sizeof stand_in);
            guest_write(path_address, stand_in, sizeof stand_in);
        }
    }
    free(path);
}

void cpus_leave_open(int64_t fd)
{
    const struct list *list = g_steal_pointer(&opening.list);
    if (!list)
        return;
    plugin.stream->counted_cpus = true;
    guest_write(opening.address, opening.original, sizeof stand_in);
    int copy = fd >= 0 ? memfd_create("cpus", MFD_CLOEXEC) : -1;
    if (copy >= 0) {
        list->write(copy, opening.cpu);
        lseek(copy, 0, SEEK_SET);
        dup3(copy, (int)fd, fcntl((int)fd, F_GETFD) & FD_CLOEXEC ? O_CLOEXEC : 0);
        close(copy);
    }
}

static long exchange_affinity(bool sets, pid_t tid, size_t bytes, void *mask)
{
    struct question question = {.kind = sets ? ASK_SET_AFFINITY : ASK_GET_AFFINITY, .subject = tid};
    size_t used = MIN(bytes, sizeof question.cpus);
    if (sets)
        memcpy(&question.cpus, mask, used);
    else if (bytes * 8 < plugin.stream->cpu_count)
        return errno = EINVAL, -1;
    const struct answer *answer = writer_ask(question);
    plugin.stream->counted_cpus = true;
    if (answer->error)
        return errno = answer->error, -1;
    if (!sets)
        memcpy(mask, &answer->cpus, used);
    return sets ? 0 : (long)used;
}

static long answer_getcpu(unsigned *cpu, unsigned *node)
{
    if (cpu)
        *cpu = writer.answer.cpu;
    if (node)
        *node = 0;
    return 0;
}

EXPORT long syscall(long number, ...)
{
    static __typeof__(syscall) *real;
    long args[6];
    va_list list;
    va_start(list, number);
    for (size_t i = 0; i < G_N_ELEMENTS(args); i++)
        args[i] = va_arg(list, long); // NOLINT(clang-analyzer-valist.Uninitialized): it is started
    va_end(list);
    if (current_call.is_active && number == SYS_getcpu)
        return answer_getcpu((unsigned *)args[0], (unsigned *)args[1]);
    if (current_call.is_active &&
        (number == SYS_sched_getaffinity || number == SYS_sched_setaffinity))
        return exchange_affinity(number == SYS_sched_setaffinity, (pid_t)args[0], (unsigned)args[1],
                                 (void *)args[2]);
    if (!real)
        real = REAL(syscall);
    return real(number, args[0], args[1], args[2], args[3], args[4], args[5]);
}
