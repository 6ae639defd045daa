/* kernel.c: the size of a page, and what the kernel takes for a fault, a call and a copy. */
#include "arena.h"
#include "chase.h"
#include "infer.h"
#include "memory_stages.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LEAST_OFFSET KIB
#define MOST_OFFSET (256 * KIB)
#define REGION_BYTES (2 * MOST_OFFSET)

enum { OFFSETS = 9, REGIONS = 32, NOISY_VISITS = 9, CALL_BATCHES = 200, COPY_BYTES = 16 << 10 };

/* Of a store to each region, at `offset`. */
static double touch_cycles(struct probe *probe, struct arena arena, size_t offset)
{
    double start = now_ns();
    touch(arena.bytes + offset, arena.size - offset, REGION_BYTES);
    double ns = now_ns() - start - probe->sampler.read_ns;
    size_t regions = arena.size / REGION_BYTES;
    return fmax(1, ns * settled_ghz(probe) / (double)regions);
}

/* Each offset is twice the last, so it is in a new page once it is as large as a page. */
static bool time_touches(struct probe *probe, struct curve *curve)
{
    double cycles[OFFSETS][NOISY_VISITS];
    size_t visits = probe->sampler.is_quiet ? 1 : NOISY_VISITS;
    for (size_t visit = 0; visit < visits; visit++) {
        struct arena arena = arena_take(REGIONS * REGION_BYTES, HUGE_PAGE_BYTES, false);
        if (!arena.bytes)
            return false;
        touch_cycles(probe, arena, 0);
        for (size_t i = 0; i < OFFSETS; i++)
            cycles[i][visit] = touch_cycles(probe, arena, LEAST_OFFSET << i);
        arena_give_back(arena);
    }
    for (size_t i = 0; i < OFFSETS; i++)
        curve_put(curve, (double)(LEAST_OFFSET << i), quantile(cycles[i], visits, 0.25));
    return true;
}

void probe_pages(struct probe *probe)
{
    struct finding *size = memory_finding(probe, "page.size", "Page", IN_BYTES);
    struct finding *fault =
        memory_finding(probe, "kernel.page_fault_cycles", "Page fault", IN_CYCLES);
    size->claimed = getpagesize();
    struct curve *curve = memory_curve(probe, "page.size", "A first store near a touched byte",
                                       "bytes from that byte", "cycles");
    struct knee knee = {.doubt = NO_ROOM};
    if (time_touches(probe, curve))
        knee = infer_step(curve, (struct step_rule){.min_ratio = 4, .fraction = 0.4});
    finding_from_point(size, curve, knee.doubt ? NAN : knee.first_slow, knee.doubt);
    if (knee.doubt) {
        finding_inconclusive(fault, knee.doubt);
        return;
    }
    double cycles[OFFSETS];
    size_t count = 0;
    for (size_t i = 0; i < curve->count; i++)
        if (curve->points[i].x >= knee.first_slow)
            cycles[count++] = curve->points[i].y;
    finding_measured(fault, quantile(cycles, count, 0.5), quantile(cycles, count, 0),
                     quantile(cycles, count, 1));
    finding_shown_by(fault, curve, NAN);
}

/* The sampler would refuse these: its clock chains disagree across a trip through the kernel. */
static struct estimate time_calls(struct probe *probe, struct trial trial)
{
    if (probe->sampler.is_quiet)
        return sample(probe, trial);
    double cycles[CALL_BATCHES];
    for (size_t i = 0; i < CALL_BATCHES; i++) {
        uint64_t rounds = (uint64_t)(probe->sampler.sample_ns / 500);
        double start = now_ns();
        trial.run(rounds, trial.first, trial.second);
        double ns = now_ns() - start - probe->sampler.read_ns;
        cycles[i] = ns * settled_ghz(probe) / ((double)rounds * trial.operations);
    }
    return (struct estimate){quantile(cycles, CALL_BATCHES, 0.2),
                             quantile(cycles, CALL_BATCHES, 0.05),
                             quantile(cycles, CALL_BATCHES, 0.5), NAN};
}

static void call_for_parent(uint64_t rounds, void *first, void *second)
{
    (void)first, (void)second;
    while (rounds--)
        syscall(SYS_getppid);
}

struct copy {
    int file;
    size_t bytes;
    bool has_failed;
};

static void read_file(uint64_t rounds, void *context, void *buffer)
{
    struct copy *copy = context;
    while (rounds--)
        copy->has_failed |= pread(copy->file, buffer, copy->bytes, 0) != (ssize_t)copy->bytes;
}

/* A long read of a cached file, less a short one. */
static void find_copy(struct probe *probe, struct finding *finding)
{
    static _Alignas(LEAST_PAGE_BYTES) char buffer[COPY_BYTES];
    struct copy copy = {memfd_create("cputwin-probe", MFD_CLOEXEC), 1, false};
    if (copy.file < 0 || write(copy.file, buffer, COPY_BYTES) != COPY_BYTES) {
        finding_inconclusive(finding, "no file could be made in memory");
    } else {
        struct trial trial = {read_file, &copy, buffer, .operations = COPY_BYTES - 1};
        double call = time_calls(probe, trial).cycles;
        copy.bytes = COPY_BYTES;
        struct estimate whole = time_calls(probe, trial);
        finding_measured(finding, whole.cycles - call, whole.low - call, whole.high - call);
        if (copy.has_failed)
            finding_inconclusive(finding, "a file in memory could not be read");
    }
    if (copy.file >= 0)
        close(copy.file);
}

void probe_calls(struct probe *probe)
{
    finding_from_cycles(memory_finding(probe, "kernel.syscall_cycles", "System call", IN_CYCLES),
                        time_calls(probe, (struct trial){call_for_parent, .operations = 1}), 1);
    find_copy(probe, memory_finding(probe, "kernel.copy_cycles_per_byte",
                                    "Each byte that a call copies", IN_CYCLES));
}
