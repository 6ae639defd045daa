#include "cores.h"

#include "results.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

size_t cores_allowed(int cpus[MOST_CPUS])
{
    cpu_set_t set;
    size_t count = 0;
    if (sched_getaffinity(0, sizeof set, &set) == 0)
        for (int cpu = 0; cpu < MOST_CPUS; cpu++)
            if (CPU_ISSET(cpu, &set))
                cpus[count++] = cpu;
    if (!count)
        cpus[count++] = 0;
    return count;
}

/* A field of one CPU in /proc/cpuinfo, or NULL. The caller frees it. */
static char *cpu_field(int cpu, const char *name)
{
    FILE *file = fopen("/proc/cpuinfo", "r");
    char *found = NULL, line[256];
    for (long current = -1; file && !found && fgets(line, sizeof line, file);) {
        char *value = strstr(line, ": ");
        if (value && strncmp(line, "processor", 9) == 0)
            current = strtol(value + 2, NULL, 10);
        else if (value && current == cpu && strncmp(line, name, strlen(name)) == 0)
            text_set(&found, "%.*s", (int)strcspn(value + 2, "\n"), value + 2);
    }
    if (file)
        fclose(file);
    return found;
}

char *cores_name(int cpu)
{
    char *name = cpu_field(cpu, "model name"), *maker = cpu_field(cpu, "CPU implementer");
    char *part = cpu_field(cpu, "CPU part");
    if (maker && part)
        text_set(&name, "Arm core %s of implementer %s", part, maker);
    free(maker);
    free(part);
    return name;
}

static bool read_line(const char *path, char *line, int size)
{
    FILE *file = fopen(path, "r");
    bool has_line = file && fgets(line, size, file);
    if (file)
        fclose(file);
    return has_line;
}

/* 0 if there is none. */
static double cpu_number(int cpu, const char *name)
{
    char text[128];
    snprintf(text, sizeof text, "/sys/devices/system/cpu/cpu%d/%s", cpu, name);
    return read_line(text, text, sizeof text) ? strtod(text, NULL) : 0;
}

double cores_claimed_ghz(int cpu)
{
    char *mhz = cpu_field(cpu, "cpu MHz");
    double ghz = cpu_number(cpu, "cpufreq/cpuinfo_max_freq") / 1e6;
    if (ghz == 0)
        ghz = mhz ? strtod(mhz, NULL) / 1e3 : NAN;
    free(mhz);
    return ghz;
}

/* Whether a file that reads like "4-7,12" lists it. */
static bool is_listed(const char *path, int cpu)
{
    char list[1024];
    if (!read_line(path, list, sizeof list))
        return false;
    for (char *at = list, *end;; at = end + 1) {
        long first = strtol(at, &end, 10), last = *end == '-' ? strtol(end + 1, &end, 10) : first;
        if (end > at && cpu >= first && cpu <= last)
            return true;
        if (*end != ',')
            return false;
    }
}

struct kind {
    int cpu;
    bool is_atom;
    double identity, capacity;
};

static struct kind kind_of(int cpu)
{
    return (struct kind){cpu, is_listed("/sys/devices/cpu_atom/cpus", cpu),
                         cpu_number(cpu, "regs/identification/midr_el1"),
                         cpu_number(cpu, "cpu_capacity")};
}

static int by_speed(const void *a, const void *b)
{
    const struct kind *left = a, *right = b;
    if (left->is_atom != right->is_atom)
        return left->is_atom - right->is_atom;
    return (left->capacity < right->capacity) - (left->capacity > right->capacity);
}

/* Favoured cores of one kind differ in capacity by a few percent. What is unknown is no difference.
 */
static bool is_same_kind(struct kind a, struct kind b)
{
    return a.is_atom == b.is_atom && (a.identity == b.identity || !a.identity || !b.identity) &&
           (fabs(a.capacity - b.capacity) <= 0.2 * a.capacity || !a.capacity || !b.capacity);
}

size_t cores_of_each_kind(const int *cpus, size_t count, int chosen[MOST_CPUS])
{
    static struct kind kinds[MOST_CPUS];
    size_t kind_count = 0;
    for (size_t i = 0; i < count; i++) {
        struct kind kind = kind_of(cpus[i]);
        size_t known = 0;
        while (known < kind_count && !is_same_kind(kinds[known], kind))
            known++;
        if (known == kind_count)
            kinds[kind_count++] = kind;
    }
    qsort(kinds, kind_count, sizeof *kinds, by_speed);
    for (size_t i = 0; i < kind_count; i++)
        chosen[i] = kinds[i].cpu;
    return kind_count;
}

static bool is_sibling(int cpu, int other)
{
    char path[128];
    snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", cpu);
    return other != cpu && is_listed(path, other);
}

static bool is_neighbour(int cpu, int other)
{
    static const char package[] = "topology/physical_package_id";
    return other != cpu && other / 4 == cpu / 4 && !is_sibling(cpu, other) &&
           is_same_kind(kind_of(cpu), kind_of(other)) &&
           cpu_number(cpu, package) == cpu_number(other, package);
}

struct haunts cores_haunts(int cpu, const int *cpus, size_t count, bool is_fixed)
{
    struct haunts haunts = {{cpu}, 1};
    for (int pass = 0; pass < 2 - is_fixed; pass++)
        for (size_t i = 0; i < count && haunts.count < sizeof haunts.cpus / sizeof(int); i++)
            if ((pass ? is_neighbour : is_sibling)(cpu, cpus[i]))
                haunts.cpus[haunts.count++] = cpus[i];
    return haunts;
}

double cores_idle_seconds(int cpu)
{
    FILE *file = fopen("/proc/stat", "r");
    double ticks = 0, idle;
    bool has_sibling = false;
    int other;
    for (char line[256]; file && fgets(line, sizeof line, file);)
        if (line[3] != ' ' && // NOLINTNEXTLINE(cert-err34-c)
            sscanf(line, "cpu%d %*f %*f %*f %lf", &other, &idle) == 2 &&
            (other == cpu || is_sibling(cpu, other))) {
            ticks += idle;
            has_sibling |= other != cpu;
        }
    if (file)
        fclose(file);
    return has_sibling ? ticks / (double)sysconf(_SC_CLK_TCK) : NAN;
}
